# General knowledge of operations work. A team's own file has the same sections, and adds to these.
# Write words in their plain form: endings, case and separators (max_conns, maxConns) don't matter.

# What is done.
#   words     its names. A final particle may stand apart: "roll back" reads "roll it back".
#   opposite  the other direction
#   usual     the kinds of target that go without saying
#   like      operations that come to the same when they name the same target
operations:
  restart:
    words: [restart, re start, reboot, bounce, kick, recycle, cycle, power cycle, rolling restart,
      rollout restart, roll, respawn, relaunch, reload, hup, sighup, turn off and on, whack,
      force new deployment, instance refresh, hard reset, stop and start, stop start, redeploy,
      re deploy, reroll, re roll, warm boot, cold boot, reseat, kickstart, jumpstart, soft reset,
      remount, reattach, shut no shut, hard boot, rekick]
    usual: [workload, worker]
    like: [reset, rebuild]
  raise:
    words: [raise, increase, bump, bump up, double, triple, quadruple, grow, expand, extend,
      enlarge, widen, lengthen, boost, crank, crank up, jack up, ramp up, beef up, max out, up,
      upsize, upscale, scale up, scale out, spin up, loosen, relax, stretch, overprovision, top up,
      speed up, lift, pump up, push up, step up, inflate, uncap, pad, bulk up, size up, supersize,
      embiggen, juice, goose, amp up, ratchet up, hike, jack, scale way up, prolong, oversize,
      fatten, open up, level up, maximize, maximise]
    opposite: lower
    usual: [workload, worker]
  lower:
    words: [lower, decrease, reduce, halve, shrink, shorten, cut, cut down, cut back, trim, slash,
      tighten, downsize, downscale, scale down, scale in, scale back, dial back, ramp down,
      spin down, cap, clamp, squeeze, narrow, rein in, wind down, pare, thin out, restrict,
      size down, ratchet down, tone down, back off, ease off, curb, curtail, lessen, minimize,
      minimise, slim down, chop, shave, taper]
    usual: [workload, worker]
    like: [throttle]
  scale:  # no direction of its own
    words: [scale, resize, rescale, autoscale]
    usual: [workload, worker]
  set:  # no direction of its own
    words: [set, change, alter, switch, swap, flip, toggle, turn, put, take, give, make, throw,
      bring, pull, dial, tune, tweak, adjust, modify, edit, update, patch, configure, reconfigure,
      override, convert, use, chuck, stick, toss, knock, go, mark, annotate, label, shove, slap,
      plug, pin, nudge, swap in, tack, hardcode, hard code, assign, specify]
  add:
    words: [add, create, provision, attach, install, introduce, launch, allocate, insert, build,
      fire up, stand up, hot add, spawn, register, enrol, enroll, bring up, bolt on, tack on,
      wire up, set up]
    opposite: delete
    like: [start]
  delete:
    words: [delete, del, remove, rm, drop, purge, flush, clear, clear out, wipe, nuke, erase, prune,
      truncate, empty, evict, expire, invalidate, bust, destroy, discard, blow away, throw away,
      throw out, get rid of, clean, clean up, clean out, cleanup, tear down, uninstall, unlink, zap,
      trash, rip out, yank, free, free up, torch, scrap, ditch, detach, take out, pull out, shred,
      strip, expunge, deprovision, chuck out, toss out, cull, sweep, yeet, bin, blast, blow out,
      obliterate, vaporize, vaporise, wipe out, dispose of, do away with, clobber, unregister,
      disassociate, unbind, unmount, umount, eject, jettison, flush out, scrub, rmdir]
    like: [kill, reset, stop, unlock]
  kill:
    words: [kill, kill off, terminate, cancel, abort, pkill, killall, sigkill, shoot, axe, reap,
      disconnect, interrupt, snipe, boot out, kick out, force quit, taskkill, log off, log out,
      sign out, murder, slay, boot off, kick off of, sever, hang up, force close, force stop,
      sigterm, scancel, qdel, bkill, put down, logout, deauth]
    like: [stop]
  stop:
    words: [stop, disable, deactivate, pause, suspend, halt, freeze, turn off, switch off, flag off,
      toggle off, flip off, shut off, shut down, shutdown, power off, take offline, bypass, unset,
      shut, comment out, take down, bring down, mothball, park, hibernate, quiesce, unschedule,
      unload, circumvent, sidestep, go without, do without, run without, waive, fail open, close,
      put on hold, poweroff, short circuit]
    opposite: start
    usual: [workload, worker]
  start:
    words: [start, enable, re enable, reenable, activate, reactivate, resume, unpause, unsuspend,
      unfreeze, turn on, switch on, flip on, toggle on, power on, bring back, bring online,
      kick off, fire off, reopen, re open]
    usual: [workload, worker]
  roll back:
    words: [roll back, rollback, revert, undo, back out, downgrade, rollout undo, go back, pin back,
      unship, wind back, walk back, roll backward, backtrack, undeploy, unmerge, fall back]
    opposite: deploy
    usual: [release, workload, worker, model, package]
  deploy:
    words: [deploy, ship, roll out, roll forward, fix forward, hotfix, upgrade, push, repush,
      re push, publish, republish]
    usual: [release, workload, worker]
  redeploy:
    words: [redeploy, re deploy]
    usual: [release, workload, worker]
    like: [restart, deploy]
  fail over:
    words: [fail over, failover, switch over, switchover, promote, cut over, cutover, flip over,
      step down, stepdown, demote, reparent, takeover, elect, reelect, re elect,
      hand over leadership, transfer leadership, force quorum]
    opposite: fail back
    usual: [database, standby, workload, node, cache, traffic, backup, region]
    like: [move]
  fail back:
    words: [fail back, failback]
    usual: [database, standby, workload, node, cache, traffic]
  move:
    words: [move, shift, reroute, re route, route, redirect, divert, steer, point, repoint, swing,
      migrate, relocate, reassign, send, reschedule, transfer, vmotion, live migrate, offload,
      rehome, funnel, shunt, bounce over, send over, rehost, repin]
    usual: [traffic, region, weight]
    like: [rebalance, drain]
  rebalance:
    words: [rebalance, re balance, reshard, repartition, redistribute, reshuffle]
    usual: [partition, broker, workload, node]
  drain:
    words: [drain, cordon, evacuate, taint, deregister, decommission, depool]
    opposite: undrain
    usual: [node]
    like: [isolate]
  undrain:
    words: [uncordon, undrain, untaint, repool]
    usual: [node]
  block:
    words: [block, ban, deny, blacklist, blocklist, denylist, blackhole, null route, nullroute,
      firewall off, geoblock, geofence, lock out, j drop, j reject, geo block, sinkhole, shun,
      banhammer, banip, tarpit, wall off, fence off, filter out, shut out, black hole]
    opposite: allow
    usual: [address, firewall, traffic, account]
    like: [stop, isolate]
  allow:
    words: [allow, unblock, unban, whitelist, allowlist, permit, exempt, grant, let through, let in,
      wave through, unbanip, safelist]
    usual: [address, firewall, traffic]
  isolate:
    words: [isolate, quarantine, fence, unplug]
    usual: [node, workload]
    like: [kill, stop]
  throttle:
    words: [throttle, rate limit, ratelimit, limit, shed, slow down]
    usual: [traffic, rate limit]
  renew:
    words: [renew, rotate, reissue, re issue, issue, regenerate, rekey, mint, refresh, re key,
      recut, re sign]
    like: [reset, rebuild]
  revoke:
    words: [revoke]
    like: [delete, stop]
  reset:
    words: [reset, re set, rewind, seek, zero out, reinitialize, reinitialise, reinit,
      factory reset]
    like: [rebuild]
  skip:
    words: [skip, skip over, fast forward, jump, ignore, skip ahead, skip past, jump ahead,
      jump past, get past, step over, leapfrog]
    like: [reset, stop, delete]
  retry:
    words: [retry, re try, rerun, re run, replay, redrive, re drive, requeue, re queue, reprocess,
      resubmit, re submit, resend, re send, retrigger, re trigger, backfill, redo, reapply,
      re apply, reenqueue, re enqueue, refire, re execute, reexecute, re ingest, reingest, reimport,
      re import, redeliver, re fire, reattempt, re attempt, refeed, re emit, reemit, reinject,
      re inject, repost, reupload, recompute]
    usual: [job, message, dead letters, queue]
    like: [start, reset]
  rebuild:
    words: [rebuild, re build, recreate, re create, replace, reprovision, reimage, re image,
      reinstall, reindex, re index, resync, re sync, reseed, re seed, repair, reclone, re clone,
      rebootstrap, re bootstrap, retrain, re train, repave, rehydrate, fsck, chkdsk, remake,
      reformat, reflash, re provision, re install, resilver, reconstruct, respin]
  restore:
    words: [restore, recover, put back, reinstate]
    usual: [backup, database]
    like: [roll back]
  back up:
    words: [back up, save, archive]
  vacuum:
    words: [vacuum, compact, defrag, defragment, optimize, optimise, repack, force merge,
      forcemerge, garbage collect]
    usual: [table, database, index]
  analyze:
    words: [analyze, analyse]
    usual: [table, database]
  rename:
    words: [rename, re name, relabel]
  unlock:
    words: [unlock, force unlock, break the lock, release the lock, steal the lock, force release,
      unjam]
    usual: [lock]
    like: [stop]
  warm:
    words: [warm, warm up, prewarm, pre warm, preload, prime, prefetch]
    usual: [cache]
  silence:
    words: [silence, mute, snooze, suppress]
    usual: [monitoring]
  wait:
    words: [wait, wait out, ride out, sit tight]

# Operations that are done to all sorts of things, and so say little without their target.
broad: [restart, raise, lower, scale, set, add, delete, kill, stop, start, deploy, move, reset,
  skip, renew, allow, rename, wait]

# Words that give "set", "add" or "scale" a direction: "give it more heap" is to raise it.
directions:
  raise: [up, more, higher, bigger, larger, longer, extra, another, additional, looser, beefier,
    headroom, upward, double, greater, wider, deeper, fatter, unlimited, uncapped,
    twice]
  lower: [down, less, fewer, lower, smaller, shorter, tighter, stricter, downward, half, narrower,
    slower, leaner]
  stop: [off, "false", disabled, offline]
  start: ["true", enabled]
  block: [denylist, deny list, blocklist, block list, blacklist, ban list, deny rule, block rule]
  allow: [allowlist, allow list, whitelist]
  roll back: [previous version, previous release, previous build, previous image, old version,
    old build, old image, last good, known good, previous, prior, last known good, older version,
    old one, last release, back to the old, back to the last]

# Verbs that only look, or only talk.
looking: [check, double check, look, see, watch, monitor, inspect, investigate, examine, verify,
  confirm, review, read, find, search, grep, tail, dig, compare, measure, count, trace, profile,
  observe, identify, diagnose, debug, test, get, list, ls, show, describe, status, info, stats, log,
  top, cat, select, explain, view, print, diff, plan, history, query, scan, ping, head, fetch, grab,
  capture, collect, sample, dump, note, write, draft, post, tell, page, call, join, follow, think,
  wonder, guess, know, keep, hold, leave, try to, figure, pull up, take a look, have a look,
  dry run, help, lint, validate, whoami, share, paste, report, thank, loop, escalate, hand, eyeball,
  catch, peek, poke around, skim, trawl, chase, track, ack, acknowledge, sync up, ask if,
  ask whether, open a ticket, get back, catch up, work on, dial in, hop on, jump on, take over,
  take notes, take a break, take a snapshot, pull logs, pull the logs, go through, go over, give me,
  bring in, pull in, put together, email, dm, notify, inform, announce, warn, download, plot, chart,
  tcpdump, strace, study, research, reproduce, repro, explore, browse, estimate, calculate,
  summarize, summarise, discuss, remind, screenshot, traceroute, lookup,
  take a thread dump, take a heap dump]

# What it is done to. A word may be of several kinds.
things:
  workload: [pod, replica, instance, container, service, svc, app, application, process, deployment,
    deploy, statefulset, sts, daemonset, task, dyno, fleet, server, jvm, daemon, capacity, backend,
    api, desired count, desired capacity, hpa, asg, cluster, app pool, apppool, application pool,
    lambda, function, web server, webserver, iis, tomcat, gunicorn, uwsgi, puma, php fpm, unit,
    alloc, allocation, replicaset, rs, uvicorn, unicorn, passenger, httpd, apache, jboss, wildfly,
    weblogic, websphere]
  worker: [worker, consumer, executor, runner, subscriber, processor, agent, sidekiq, celery,
    resque, taskmanager, task manager, listener, poller]
  node: [node, host, machine, box, vm, instance, server, node pool, node group, nodegroup, ec2,
    hypervisor, esxi, blade, droplet, bare metal, guest, chassis, appliance, minion, bmc, gpu]
  database: [database, db, postgres, postgresql, pg, mysql, mariadb, mongo, mongodb, mongod, rds,
    aurora, cassandra, primary, master, writer, leader, sql server, oracle, clickhouse, mssql,
    cloud sql, cloudsql, dynamodb, spanner, cockroach, scylla, redshift, snowflake, sql, tidb,
    vitess, yugabyte, couchbase, neo4j, influxdb, timescale, bigquery, db2, documentdb, cosmos,
    alloydb]
  standby: [standby, secondary, follower, read replica, reader, slave, passive, spare, backup node]
  pooler: [pooler, pgbouncer, proxysql, pgpool]
  cache: [cache, redis, memcached, valkey, varnish, elasticache, hazelcast, dragonfly, keydb,
    opcache, squid]
  cdn: [cdn, edge, cloudfront, fastly, akamai, cloudflare, edge cache, cdn cache]
  broker: [broker, kafka, rabbitmq, rabbit, nats, pulsar, activemq, redpanda, mqtt, emqx, mosquitto,
    kinesis, pubsub, service bus, event hub]
  queue: [queue, topic, backlog, sqs, subscription, spool, outbox]
  dead letters: [dlq, dead letter, dead letter queue, dead letter topic]
  message: [message, event, record, webhook]
  offset: [offset, cursor, checkpoint, savepoint, bookmark]
  partition: [partition, shard]
  table: [table, collection]
  row: [row, record, entry, document]
  column: [column, field]
  index: [index, indices, indexes, idx]
  query: [query, statement, transaction, txn, backend, session, pid, spid, blocker, trx, tx]
  session: [session]
  lock: [lock, mutex, lease, rlock, synchronized, semaphore]
  slot: [slot, replication slot]
  migration: [migration, schema, ddl]
  backup: [backup, snapshot, pitr, snap]
  job: [job, cron, cronjob, cron job, batch job, dag, pipeline, workflow, etl, import job,
    scheduled task]
  release: [release, deploy, deployment, version, build, image, rollout, commit, revision, code, pr,
    tag]
  config: [config, configuration, configmap, config map]
  flag: [flag, feature flag, kill switch, experiment]
  certificate: [certificate, cert, tls cert, ssl cert]
  secret: [secret, credential, cred, password, token, api key, access key, signing key, key, pw,
    passwd, passphrase, keypair, key pair, keytab]
  account: [account, user, service account, acct, customer, tenant]
  permission: [permission, role, iam, rbac, privilege]
  address: [ip, address, cidr, subnet, asn, ip range]
  firewall: [firewall, waf, security group, acl, iptables, network policy, web acl, nacl, nftables,
    ufw]
  proxy: [proxy, load balancer, lb, alb, elb, nlb, ingress, nginx, haproxy, envoy, traefik, gateway,
    kong, caddy, f5, vip, apigee]
  sidecar: [sidecar]
  dns: [dns, coredns, resolver, nameserver, kube dns, route53, unbound, dnsmasq, powerdns]
  region: [region, zone, az, datacenter, data center, dc, dr, country, east, west, eu, europe, apac,
    asia, site, pop, colo]
  traffic: [traffic, load, request, viewer]
  file: [file, directory, folder, dir]
  log: [log, logging, log file, journal]
  write-ahead log: [wal, binlog, binary log, oplog, wal file, wal segment, commitlog,
    transaction log, tlog, ldf, redo log, archive log]
  monitoring: [exporter, dashboard, grafana, prometheus, alertmanager, datadog, collector, alert,
    alarm, monitor, status page, statuspage, metric, panel, counter, kibana, splunk, sentry,
    pagerduty, graph, jaeger, loki, nagios, zabbix, icinga, new relic, honeycomb, opsgenie,
    notification]
  autoscaler: [autoscaler, autoscaling, auto scaling, keda, karpenter]
  breaker: [breaker, circuit breaker, circuit]
  probe: [probe, liveness, readiness, health check, healthcheck, healthz, httpchk, health endpoint,
    readyz, livez]
  search: [elasticsearch, opensearch, solr]
  network: [router, uplink, nic, interface, port, vlan, tunnel, bgp, link, nat, peering, peer,
    neighbor, neighbour, vpn, transit]
  device: [device, sensor, handset, printer, firmware]
  model: [model]
  package: [package, library, dependency, dll, jar, driver, plugin, kernel]
  validation: [validation, validate, verification, verify, sanitize, sanitise, checksum, lint,
    sanity check]
  canary: [canary, gradual, staged rollout, dry run, at a time, shadow mode, observe only,
    count mode, report only, audit mode, log only, wave, staged, phased, blue green]
  keepalive: [keepalive, keep alive, heartbeat, ping]
  blocking call: [synchronous, synchronously, inline, in the request, blocking call]
  unique value: [uuid, guid, nonce, session id, request id, trace id]
  query string: [query string, querystring, query param, query parameter, url param]
  pagination: [pagination, paginate]
  idempotency: [idempotency, idempotent, dedupe, deduplication]
  authentication: [auth, authentication, authenticate, sso, mfa, 2fa, oauth]
  public access: [public, publicly, world readable, anonymous, unauthenticated, internet]
  third party: [third party, vendor, supplier]
  script: [script, js, javascript]
  bucket: [bucket, s3, gcs, blob storage, object storage]
  time zone: [timezone, time zone, tz, utc, dst, daylight saving, local time]
  encoding: [encoding, charset, utf, code page, collation]
  change stream: [cdc, change data capture, debezium, logical replication]
  environment: [env, printenv, environment variable, env var]
  paperwork: [incident, sev, severity, ticket, postmortem, meeting, bridge, team, desk, staff,
    comms, doc, runbook, people, on call, oncall, timeline, draft, summary, notes, calendar,
    standup, chat, announcement, customer update, status update, banner, notice, email, spreadsheet,
    lunch, coffee, dinner, retro, wiki]
  personal: [laptop, browser, tab, wifi, zoom, slack, ide, terminal, phone, headset, console,
    editor, outlook, webex, mic, notebook, camera, vpn client, inbox]

# Targets that have an amount.
settings:
  heap: [heap, xmx, xms, max old space size, jvm memory, gomemlimit, max ram percentage]
  memory: [memory, mem, ram, maxmemory]
  cpu: [cpu, core, vcpu]
  disk: [disk, volume, storage, pvc, ebs, disk space, filesystem, datastore, lun, drive]
  throughput: [iops, throughput, write capacity, read capacity, capacity unit, wcu, rcu, dtu]
  machine size: [instance type, instance class, instance size, machine type, node size, node type,
    sku, tier, xlarge, vertically, flavor, flavour, warehouse size]
  timeout: [timeout, time out, deadline, wait up to, time limit]
  grace: [grace, grace period, prestop, pre stop, deregistration delay, drain time]
  ttl: [ttl, expiry, expiration, max age, lifetime, time to live, lifespan, validity, lease time,
    cache time]
  retention: [retention]
  retries: [retry, attempt, redelivery]
  backoff: [backoff, back off, exponential, retry delay, retry interval]
  jitter: [jitter, splay, stagger, random, randomize, randomise, randomization]
  interval: [interval, period, frequency, cadence]
  pool: [pool, connection pool, conn pool, db pool, hikari]
  connections: [connection, conn, maxconn, maxclients]
  concurrency: [thread, thread pool, concurrency, parallelism, goroutine, max children, in flight,
    concurrent, parallel, simultaneous, fanout]
  batch size: [batch, batch size, prefetch, qos, chunk, page size, poll records, fetch size]
  buffer: [buffer, queue size, queue depth, queue length, max pending, backlog size]
  rate limit: [rate limit, ratelimit, rate limiter, limiter, quota, throttle, rps, qps, rpm,
    rate limiting, throttling]
  file descriptors: [ulimit, nofile, file descriptor, fd, open files]
  log level: [log level, logging level, verbosity, debug logging, verbose logging]
  threshold: [threshold, watermark]
  weight: [weight]
  message size: [mtu, mss, datagram, packet size, payload size, message size, body size, frame size]
  consistency: [consistency, consistency level, cl, write concern, acks, isolation level]
  replication factor: [replication factor, rf, min isr]
  budget: [budget, spend, spending, cost cap]
  bandwidth: [bandwidth, bitrate, kbps, mbps, gbps]

# Kinds that only house something: "the redis pods" are about redis.
holders: [workload, node]

# Settings whose name is also that of a reading: in an alert, cpu=97 is how much is in use.
loads: [cpu, memory, heap, disk, connections, pool, throughput, bandwidth, retries, rate limit]

# Words and kinds that set a bound: to remove one is to raise it, and to add one is to lower it.
limits: [limit, max, maximum, cap, ceiling, bound, timeout, ttl, rate limit, budget, retention]

# Kinds that make a change safer by being added.
safeguards: [jitter, backoff, breaker, rate limit, monitoring, validation, canary, pagination,
  idempotency]

# What an operation amounts to on one kind of target. "setting" stands for any of the settings.
equivalents:
  delete workload: restart
  kill workload: restart
  kill worker: restart
  rebuild workload: restart
  add workload: raise
  add worker: raise
  add node: raise
  add broker: raise
  add partition: raise
  add standby: raise
  add setting: raise
  add rate limit: throttle
  start rate limit: throttle
  delete setting: stop
  set standby: fail over
  move standby: fail over
  set traffic: move
  restore release: roll back
  set secret: renew
  add certificate: renew
  restart secret: renew
  restart certificate: renew
  delete lock: unlock
  kill lock: unlock
  restart job: retry
  set dead letters: retry
  move dead letters: retry
  drain region: move
  drain traffic: move
  set region: move
  delete query: kill
  delete traffic: block
  delete address: block
  start job: retry
  drain queue: delete
  kill flag: stop
  kill firewall: stop
  delete firewall: stop
  skip validation: stop
  delete validation: stop

# Words that say more than one thing, spelt out.
idioms:
  flushall: flush cache
  flushdb: flush cache
  flush all: flush cache all
  create invalidation: purge cdn
  wait longer: raise timeout
  more time: longer timeout
  out of rotation: drain
  out of the load balancer: drain
  new deployment: redeploy
  another go: rerun
  another try: rerun
  another shot: rerun
  another spin: rerun
  one more time: again
  once more: again
  from the top: again
  back through: again
  back in the queue: requeue
  off and back on: restart
  out of the pool: drain
  out of service: drain
  the new primary: failover
  the new leader: failover
  the new master: failover
  hand leadership: fail over
  dump the cache: flush cache
  dump cache: flush cache
  read from: move reads to
  write at: set writes to
  unthrottle: remove rate limit
  bigger box: bigger instance size
  bigger machine: bigger instance size
  bigger instance: bigger instance size
  off and on: restart
  pull the plug: shut down
  iisreset: restart web server
  cut off: block
  get a new: renew
  cut a new: renew
  request a new: renew
  generate a new: renew
  set image: deploy image
  replicaof no one: fail over
  slaveof no one: fail over
  pg promote: fail over

# Programs, by which a pasted command is known, with what they act on when they don't say.
programs:
  "": [kubectl, k, oc, helm, docker, podman, crictl, systemctl, service, supervisorctl, pm2, aws,
    gcloud, az, gsutil, terraform, tofu, pulumi, ansible, ansible-playbook, git, gh, argocd, flux,
    nomad, consul, vault, heroku, flyctl, istioctl, linkerd, curl, ssh, sudo, rm, kill, pkill,
    killall, sysctl, ulimit, journalctl, etcdctl, ceph, zfs, zpool, nginx, airflow, dbt, celery,
    eksctl, doctl, virsh, chmod, chown, mount, umount, certbot, cmctl, openssl, dig, grep, tail, df,
    du, ps, netstat, ss, lsof, net, sc, netsh, reg, wmic, powershell, python, php, rails, rake, npm,
    bq, spark-submit, flink, hdfs, yarn, ip, ifconfig, tc, ethtool, resize2fs, lvextend, growpart,
    find, truncate, logrotate, crontab, salt, puppet, govc, wrangler, vercel, fly, sam, cdk,
    serverless, pg_repack, terragrunt, kustomize, kubeadm, k3s, talosctl, rancher, skaffold, velero,
    kops, cilium, calicoctl, nerdctl, ctr, lxc, qm, pct, openstack, oci, ibmcloud, aliyun, hcloud,
    linode-cli, azcopy, s3cmd, rclone, rsync, mc, cf, eb, copilot, firebase, supabase, netlify,
    railway, kamal, dokku, bundle, artisan, composer, drush, wp, django-admin, flyway, liquibase,
    alembic, prisma, temporal, tctl, prefect, dagster, databricks, snowsql, argo, scontrol, scancel,
    sbatch, qdel, ipmitool, racadm, esxcli, pdsh, pssh, clush, chef-client, monit, launchctl,
    rc-service, apachectl, haproxy, caddy, postfix, postqueue, postsuper, postconf, exim, rndc,
    unbound-control, chronyc, ntpdate, conntrack, ipset, vtysh, birdc, wg, ipsec, swanctl, rbd,
    rados, gluster, mdadm, xfs_growfs, fsck, swapoff, apt, apt-get, yum, dnf, pip, jcmd, kinit,
    gitlab-ctl, gitlab-rake, nats, solr, ipconfig]
  database: [psql, mysql, mysqladmin, mongo, mongosh, patronictl, pg_ctl, repmgr, nodetool, cqlsh,
    sqlcmd, clickhouse-client, vacuumdb, pgbackrest, pg_restore, pg_resetwal, pg_basebackup,
    pt-kill, pt-online-schema-change, gh-ost, vtctldclient, cockroach, sqlplus, rman, srvctl,
    dgmgrl, influx]
  cache: [redis-cli, valkey-cli, varnishadm]
  broker: [rabbitmqctl, rabbitmqadmin, rpk, kcat]
  cdn: [fastly, akamai]
  firewall: [iptables, nft, ufw, fail2ban-client, ip6tables, firewall-cmd, pfctl]
