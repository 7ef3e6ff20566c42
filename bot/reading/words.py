"""The vocabulary of alerts. Words are lower case; other languages follow English in each list."""

import re

from bot.text import word_set


def any_word(listing: str) -> re.Pattern[str]:
    """A pattern for lower-case text that finds any of the listed expressions as a whole word."""
    return re.compile(rf"\b(?:{'|'.join(listing.split())})\b")


# Says that a problem is over, wherever it stands.
RECOVERED = word_set("""
    resolved recovered cleared restored autoresolved normalized normalised
    behoben gelöst entwarnung wiederhergestellt aufgehoben résolu résolue resolu rétabli rétablie
    resuelto resuelta recuperado recuperada restablecido restablecida solucionado resolvido
    resolvida normalizado normalizada restabelecido risolto risolta ripristinato rientrato opgelost
    hersteld löst åtgärdat løst rozwiązany rozwiązano przywrócono vyřešeno çözüldü düzeldi решено
    решена устранено устранена восстановлен восстановлена восстановлено вирішено pulih
    復旧 解消 解決 回復 恢复 恢復 已恢复 已解决 해결 해결됨 복구 해제
""")
# Says so only as a marker: "Closed: disk full", but not "connection closed".
ENDED = word_set("recovery closed close fixed ended deactivated resolve clear inactive mitigated")
HEALTHY = word_set("""
    ok okay up healthy normal online operational passing available reachable stable good green
""")
SUCCEEDED = word_set("""
    success successful successfully succeeded passed completed complete done
    erfolgreich réussi succès exitoso éxito sucesso успешно
""")
ACKNOWLEDGED = word_set("""
    acknowledged acknowledgement acknowledgment acked ack claimed
    bestätigt quittiert acquitté acquittée reconocido reconocida reconhecido bevestigd подтверждено
    確認済み 已确认
""")
# Says that a problem is on, whatever the colour.
FIRING = word_set("""
    firing fired triggered retriggered alerting problem down failing failed failure unreachable
    offline regressed regression reopened unacknowledged unresolved nodata activated reactivated
    störung ausgelöst ausfall déclenché déclenchée problème panne problema disparado disparada
    activada caído storing проблема авария 障害 発生 故障 触发 장애 발생
""")
# Says so only when nothing says otherwise: a recovery often repeats them.
OPEN = word_set("""
    open opened new active ongoing created started raised escalated escalating investigating
    identified detected unknown degraded unhealthy unavailable pending flapping breached violated
""")
ALARMS = word_set("""
    alert alerts alarm alarms incident outage anomaly violation
    warnung alerte alarme alerta alarma incidente allarme larm alarmı uyarı тревога алерт
    アラート 警告 告警 报警 警报 알림 경보 경고
""")
# The rest of a sender's frame, such as "Critical priority issue is active".
FRAME = word_set("""
    a an the this is are was has have been be now still again back to in on for of at after from by
    and re auto automatically all no data issue issues event monitor monitoring check checks test
    service host status state changed change priority severity level urgency notification rule
    updated update reminder condition metric log policy trigger threshold security detection
    system details attention task job cron dag run occurrence occurrences it health
    s m h d min mins minute minutes sec seconds hour hours
""")
MONITORS = word_set("""
    prometheus alertmanager grafana datadog pagerduty opsgenie victorops cloudwatch newrelic sentry
    zabbix netdata robusta apprise wazuh falco kibana nagios icinga checkmk splunk honeycomb rollbar
    bugsnag pingdom betterstack dynatrace sensu monit prtg guardduty k8s
""")
STATE_WORDS = RECOVERED | ENDED | HEALTHY | SUCCEEDED | ACKNOWLEDGED | FIRING | OPEN

TROUBLE = any_word(r"""
    fail(?:s|ed|ing|ures?)? errors? errored \w*exceptions? \w+error fatal panic\w* crash\w* down
    time[ds]?\s?outs? timing\sout unreachable unavailable unhealthy unresponsive offline degrad\w+
    outage exceed\w* breach\w* violat\w+ threshold too\s\w+ high low elevated spik\w+ slow\w*
    stuck stalled stale hung lag(?:ging)? behind backlog full exhausted saturat\w+ oom\w* killed
    out\sof\s\w+ running\sout refused denied rejected missing missed overdue late dead died
    deadlock\w* stopped aborted broken corrupt\w* leak\w* dropp(?:ed|ing) lost anomal\w+ mismatch
    suspicious malicious malware unauthori[sz]ed attack brute vulnerab\w+ throttl\w+ evicted
    restart(?:ing|s) burn(?:ing)? 5xx cannot can['’]t unable (?:could|did|does|has|is)\s?n[o'’]t
    not\s\w+ing no\s(?:data|response|heartbeat|space)
    exit(?:ed)?\s(?:with\s)?(?:code|status)\s[1-9]\d*
    (?:above|below|over|under)\s(?:the\s)?(?:\d\w*|limit|target|slo) fell doubled tripled
    no\s(?:\w+\s){1,3}(?:in|for)\s(?:the\s(?:last|past)|\d+)
    expir(?:es|ing|y) expired(?!\s\w+s\b) expected\sat\s(?:least|most) giving\sup
    [1-9]\d*\smatch(?:es)? not\s?ready \w*back-?off failover (?:reached|hit)\s(?:\w+\s){0,3}limit
    fehler\w* fehlgeschlagen ausgefallen nicht\serreichbar überschritten voll erreur échec échoué\w*
    indisponible dépass\w+ fall[oóa] fallid[oa] caíd[oa] superad[oa] erro falh\w+ indisponível
    errore fallit[oa] mislukt fout błąd hata ошибк\w+ сбой недоступ\w+
    no\sresponde não\sresponde non\srisponde ne\srépond antwortet\snicht не\sотвечает
    エラー 失敗 異常 超過 失败 错误 异常 超时 실패 오류
""")

# Scripts written without spaces hide their words from `\b`.
UNSPACED = re.compile(
    "復旧|解消|解決|回復|已?恢复|恢復|已解决|해결됨?|복구|해제|確認済み|已确认|障害|発生|故障|触发|장애|발생"
    "|アラート|警告|告警|报警|警报|경보|경고|エラー|失敗|異常|超過|失败|错误|异常|超时|실패|오류"
)
# "No errors" and "0 failed" report no trouble; "not resolved" reports no recovery.
NO_TROUBLE = re.compile(
    r"\b(?:no|0|zero|without) (?:\w+ )?(?:errors?|fail\w+|issues|problems|alerts|vulnerab\w+)"
    r"|\b(?:errors?|fail\w+)[:=] ?0\b(?!\.)"
)
NEGATED = re.compile(
    r"(?:\b(?:not|never|cannot|nicht|pas|non|não|не)|n['’]t"
    r"|\bno(?= longer (?:up|ok|heal|avail|reach)))"
    r"(?: (?:yet|be|been|fully|longer))* "
    rf"(?:{'|'.join(sorted(RECOVERED | ENDED | HEALTHY | SUCCEEDED | ACKNOWLEDGED))})\b|未 ?\w\w"
)


def normalise(text: str) -> str:
    """Lower case, with negations settled, so that single words can be trusted."""
    text = text.lower()
    if not text.isascii():
        text = UNSPACED.sub(r" \g<0> ", text)
    return NEGATED.sub(" failed", NO_TROUBLE.sub("", text))
