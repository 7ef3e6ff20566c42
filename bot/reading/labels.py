"""Finds `key: value` and `key=value` pairs, and knows which keys mean the same."""

import re
from collections.abc import Iterator

from bot.text import words_of


def _keys(listing: str) -> tuple[str, ...]:
    return tuple(listing.split())


# Keys are compared in lower case without punctuation. Within a list, the earlier is more trusted.
RULE_KEYS = _keys("""
    alertname alarmname rulename alertrule healthrule rule monitorname monitor checkname check
    triggername
""")
NAME_KEYS = RULE_KEYS + _keys("trigger condition conditionname detector sensor policy policyname")
SUMMARY_KEYS = _keys("""
    alert alarm title name incident problem issue subject summary event message error description
    alerte alerta
""")
SERVICE_KEYS = _keys("""
    service servicename svc app appname application applicationname appkubernetesioname k8sapp
    affectedservice affectedservices impactedservice services dienst servicio serviço servizio
    сервис サービス 服务 서비스 anwendung aplicación component impactedentity entity project
    projectname deployment statefulset daemonset workload kubedeployment functionname
""")
POD_KEYS = _keys("pod podname k8spodname k8spod kubepod container containername")
HOST_KEYS = _keys("""
    host hostname server node nodename agent agentname instance machine device servidor serveur
    hôte хост ホスト 主机
""")
ENVIRONMENT_KEYS = _keys("""
    environment env environments environmentname deploymentenvironment releasestage stage umgebung
    environnement entorno ambiente omgeving окружение 環境 环境 환경
""")
SEVERITY_KEYS = _keys("""
    severity sev alertseverity severitylevel priority level urgency criticality schweregrad
    priorität sévérité gravité priorité severidad gravedad prioridad severidade gravidade prioridade
    gravità ernst важность 重要度 重大度 级别 告警级别 심각도
""")
STATE_KEYS = _keys("""
    newstate newstatus currentstate currentstatus alarmstate alertstate alertstatus incidentstatus
    monitorcondition newstatevalue notificationtype status state healthstatus health result event
    type zustand statut état estado stato статус 状態 ステータス 状态 告警状态 상태
""")
# What one rule can fire for many times over, each time a problem of its own.
SUBJECT_KEYS = _keys("""
    task taskid dag dagid jobname cronjob job queue queuename topic consumergroup database db
    datname resource resourcename affectedresource target url domain site bucket
    persistentvolumeclaim mountpoint mount volume filesystem check monitor tenant customer
    cluster namespace
""")
OTHER_KEYS = _keys("tags labels repository repo pipeline version revision")
# When it happened, who was told and where to click: the same for any problem.
BOILERPLATE_KEYS = _keys("""
    source silence graph dashboard panel runbook runbookurl logurl link links notified assigned
    assignee assignedto routedteams responders time timeutc eventtime executiontime timestamp date
    datetime when since started startedat startsat endsat firstseen lastseen grafanafolder
    prometheus receiver
""")
KNOWN_KEYS = frozenset(
    NAME_KEYS
    + SUMMARY_KEYS
    + SERVICE_KEYS
    + POD_KEYS
    + HOST_KEYS
    + ENVIRONMENT_KEYS
    + SEVERITY_KEYS
    + STATE_KEYS
    + SUBJECT_KEYS
    + OTHER_KEYS
    + BOILERPLATE_KEYS
)

COLUMNS = re.compile(r"\s{2,}(?=\S)(?<![:=]\s\s)|\s[|·•]\s|[,;] (?=\w[\w ]{0,20}: )")
PADDING = re.compile(r"(?<=[:=])\s{2,}")
PAIR = re.compile(r"\"?(\w[\w ./()-]{0,39}?)\"?(?:\s*:\s|\s=\s|：)\s*(\S.*)")
TAG = re.compile(
    r"(?<![\w./-])([A-Za-z][\w./-]{0,40})\"?(?:=|:(?!//)|: (?=\"))"
    r"(?:\"([^\"]{1,200})\"|'([^']{1,200})'|([^\s,;)}\]\"']+))"
)
TRAILING_PAIR = re.compile(r"(?<![\w.-])([A-Za-z_]{2,20}): (?=([^\s,;)\]]+))")


def key_of(title: str) -> str:
    """`Service name`, `service_name` and New Relic's `1 service name` are one key."""
    return "".join(word for word in words_of(title) if not word.isdigit())


def labels_in(line: str) -> Iterator[tuple[str, str]]:
    if ":" not in line and "=" not in line and "：" not in line:
        return
    for column in COLUMNS.split(PADDING.sub(" ", line)):
        pair = PAIR.fullmatch(column)
        if pair:
            yield key_of(pair[1]), pair[2].strip("\"', ")
        for key, value in TRAILING_PAIR.findall(column, 1):
            is_last_word_of_title = pair and pair[1].endswith(key)
            if not is_last_word_of_title:
                yield key_of(key), value.strip("\"'.")
    for key, *values in TAG.findall(line):
        yield key_of(key), "".join(values)
