# The tactics of MITRE ATT&CK for Enterprise, each with phrases that suggest it. An alert is given
# the tactic with the most phrases in it; of equals, the later one, as an attack is then further on.
# Phrases match in any inflection. One marked with ? also occurs in ordinary outages, and counts
# only in an alert that is about security for another reason.
sources: >-
  security, siem, edr, xdr, soc, guardduty, falco, wazuh, crowdstrike, sentinelone, suricata,
  snort, intrusion, attacker, malicious, suspicious, compromised, malware, trojan, abuse, threat,
  bug bounty, csirt
tactics:
  Reconnaissance (TA0043): >-
    port scan, port probe, vulnerability scan, nmap, masscan, recon, directory enumeration, ?scraping
  Initial Access (TA0001): >-
    phishing, sql injection, path traversal, exploit, impossible travel, subdomain takeover,
    supply chain attack, ?new country, ?unfamiliar, ?postinstall, ?install hook, ?cve
  Execution (TA0002): >-
    reverse shell, remote code execution, encoded command, ?powershell, ?shell spawned,
    ?unsigned binary, ?binary executed
  Persistence (TA0003): >-
    web shell, webshell, backdoor, ?authorized_keys, ?forwarding rule, ?inbox rule, ?new admin,
    ?access key created, ?scheduled task, ?crontab
  Privilege Escalation (TA0004): >-
    privilege escalation, container escape, ?setuid, ?sudoers, ?cluster-admin, ?domain admins,
    ?privileged container
  Defense Evasion (TA0005): >-
    rootkit, log tampering, ?audit log cleared, ?logging disabled, ?cloudtrail stopped,
    ?antivirus disabled, ?obfuscated
  Credential Access (TA0006): >-
    brute force, credential stuffing, password spray, password guessing, mfa fatigue, mimikatz,
    kerberoasting, secret scanning, leaked credential, leaked token, leaked key, ?failed login,
    ?failed sign-in, ?prompts rejected, ?lsass, ?secrets, ?credential
  Discovery (TA0007): >-
    bloodhound, account enumeration, ?whoami, ?ldap enumeration, ?list buckets
  Lateral Movement (TA0008): >-
    lateral movement, pass the hash, psexec, ?rdp, ?winrm, ?admin share
  Collection (TA0009): >-
    skimmer, keylogger, ?csp violation, ?violated directive, ?bulk download, ?mailbox export
  Command and Control (TA0011): >-
    command and control, cobalt strike, dns tunneling, ?beacon, ?tor exit
  Exfiltration (TA0010): >-
    exfiltration, data theft, ?rclone, ?large upload, ?egress, ?public bucket
  Impact (TA0040): >-
    ransomware, ransom note, cryptomining, cryptominer, crypto mining, mining pool, xmrig, monero,
    stratum+tcp, ddos, defacement, sms pumping, ?miner, ?donate-level, ?files encrypted,
    ?shadow copies
