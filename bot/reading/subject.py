"""What an alert is about and how bad it is: from labels first, then from unlabelled text."""

import re
from collections.abc import Iterator

from bot.reading import labels
from bot.reading.environments import SPELLINGS, environment_in
from bot.reading.naming import IDENTIFIER, bare_values
from bot.reading.post import SHOUTED, Post
from bot.reading.services import NAME, POD_SUFFIX, Services, workload
from bot.reading.severity import LEVEL, RANK, is_severity, urgency_of
from bot.text import WORD
from memory.records.reading import Urgency

MAX_VALUE = 80
MAX_SCOPE = 50

# Prometheus labels an alert with whatever exported the metric, which is seldom what is ill.
EXPORTER = re.compile(r"exporter|kube-state-metrics|kubelet|cadvisor|blackbox|^kubernetes-")
SERVICE_SHAPED = re.compile(
    r"(?<![\w.-])[a-z][a-z0-9-]{0,40}[-_](?:api|svc|service|worker|gateway|server|app|web|db|proxy"
    r"|backend|frontend|consumer)(?![\w-])"
)
INTRODUCED = re.compile(
    r"\b(?i:application|app|service|helmrelease|kustomization|deployment|project)[ /][\"']?"
    r"(?:[\w-]+/)?([a-z][a-z0-9_-]+)(?![\w-])"
)
BRACKETED = re.compile(r"^\[(?:[\w.-]+/)?([a-z][\w-]+)(?::[\w/-]+)?\]")
DEPLOYED = re.compile(
    r"\b(?i:deploy(?:ed|ing|ment)?|releas(?:ed?|ing)|roll(?:ed|ing)? ?(?:out|back))"
    r"(?: of| for|:)? (?:[\w-]+/)?([a-z][a-z0-9_-]+)(?![\w-])"
    r"|\b([a-z][\w-]{1,100})[ @:](?:v\d|\d+\.\d|version )"
    r"|^([a-z][\w-]+) (?:was |has been |is )?(?i:deploy|release|roll)"
)
NO_NAME = re.compile(
    r"v?\d.*|[0-9a-f]{7,40}|to|by|of|for|on|in|is|was|has|the|and|from|with|new|version|details"
    r"|\w+(?:ed|ing|ful|fully)|complete|status|image|pipeline|job"
)
ON_HOST = re.compile(
    r"\b(?:on|host|server|node) (?:host |server |node )?([a-zA-Z][\w.-]*\d[\w.-]*)"
)
HOST = re.compile(r"(?!\()\b[A-Za-z0-9][\w.:-]*[A-Za-z0-9](?![\w)])")
ADDRESS = re.compile(r"[\w.-]+:\d+|\d+(?:\.\d+){3}|[\w-]+(?:\.[\w-]+){2,}|[a-z][a-z-]*\d+")
IN_ENVIRONMENT = re.compile(r"(?:\b(?:in|on|to|for|env|environment)\s|[\[(])(?=([\w-]+))")
# `web-02 needs attention`, and Nagios's `web02/HTTP`.
LEADING_HOST = re.compile(r"(?:^|: )([a-z]{2}[a-z-]{0,40}(?:-\d+|\d\d))[ /]", re.MULTILINE)
NO_IDENTITY = re.compile(r"[:=]|[0-9a-f]{12}")  # a labelled tag, or a pod's or container's id
SERIAL = re.compile(r"\d{4,}")
REPOSITORY = re.compile(r"(?<![\w/.:-])[\w-]+/([a-z][\w-]+)(?![\w/.])")
GRADED = re.compile(r"\b(\w+)[ -](?:severity|priority|urgency)\b", re.IGNORECASE)


def service_of(post: Post, services: Services) -> str | None:
    for name in post.values(labels.SERVICE_KEYS):
        if len(name) <= MAX_VALUE and not EXPORTER.search(name):
            return services.known(name) or name
    for pod in post.values(labels.POD_KEYS):
        if len(pod) <= MAX_VALUE and not EXPORTER.search(pod):
            return services.known(pod) or workload(pod)
    return services.find(post.text) or next(_likely_services(post), None)


def deployed_service(post: Post, services: Services) -> str | None:
    names = [name for match in DEPLOYED.findall(post.text) for name in match]
    names += [repository.rpartition("/")[2] for repository in post.values(["repository", "repo"])]
    names += INTRODUCED.findall(post.text) + REPOSITORY.findall(post.text)
    return service_of(post, services) or next(filter(_is_name, names), None)


def environment_of(post: Post) -> str | None:
    for name in post.values(labels.ENVIRONMENT_KEYS):
        if len(name) <= MAX_VALUE:
            return name
    places = [*bare_values(post), *post.values(["cluster", "namespace"])]
    places += IN_ENVIRONMENT.findall(post.text) + [line.text for line in post.lead]
    return environment_in(" ".join(places))


def severity_of(post: Post) -> str | None:
    for key in labels.SEVERITY_KEYS:
        if stated := [value for value in post.labels.get(key, ()) if len(value) <= MAX_VALUE]:
            return max(stated, key=urgency_of)
    lead = "\n".join(line.text for line in post.lead)
    if numbered := RANK.search(lead) or LEVEL.search(post.text):
        return numbered[0]
    marked = [*post.values(labels.STATE_KEYS), *WORD.findall(" ".join(post.markers))]
    marked += SHOUTED.findall(lead) + bare_values(post) + GRADED.findall(post.text)
    marked += [word for word in WORD.findall(lead) if urgency_of(word) is Urgency.CRITICAL]
    return next((word for word in marked if is_severity(word) and word != "page"), None)


def hosts_of(post: Post) -> list[str]:
    labelled = (HOST.search(value) for value in post.values(labels.HOST_KEYS))
    hosts = [host[0] for host in labelled if host]
    hosts = hosts or [value for value in bare_values(post) if ADDRESS.fullmatch(value)]
    hosts = hosts or [host.rstrip(".") for host in ON_HOST.findall(post.lead_text)]
    hosts = hosts or LEADING_HOST.findall(post.lead_text)
    return [host[:MAX_VALUE] for host in dict.fromkeys(hosts)]


def scope_of(post: Post) -> tuple[str, ...]:
    pairs = [("host", POD_SUFFIX.sub("", host)) for host in hosts_of(post)]
    for key in labels.SUBJECT_KEYS:
        pairs += [(key, SERIAL.sub("", value)) for value in post.labels.get(key, ())]
    pairs += [
        ("", workload(value))
        for value in bare_values(post)
        if not (is_severity(value) or ADDRESS.fullmatch(value) or NO_IDENTITY.search(value))
    ]
    scope = dict.fromkeys(f"{key}={value[:MAX_VALUE].lower()}" for key, value in pairs)
    return tuple(scope)[:MAX_SCOPE]


def _likely_services(post: Post) -> Iterator[str]:
    """Names that look like a service or stand where one would, the likeliest first."""
    lead = "\n".join(line.text for line in post.lead)
    values = [value for value in bare_values(post) if not EXPORTER.search(value)]
    names = [workload(name) for name in NAME.findall(lead) if POD_SUFFIX.search(name)]
    names += SERVICE_SHAPED.findall(" ".join([*values, lead]))
    names += INTRODUCED.findall(lead)
    names += [name for line in post.lead for name in BRACKETED.findall(line.text)]
    values += post.values(["job", "dag", "dagid", "resource", "affectedresource"])
    names += [
        workload(value) for value in values if IDENTIFIER.fullmatch(value) and NAME.fullmatch(value)
    ]
    return (name for name in names if _is_name(name) and not EXPORTER.search(name))


def _is_name(name: str) -> bool:
    is_other = NO_NAME.fullmatch(name) or ADDRESS.fullmatch(name) or name.lower() in SPELLINGS
    return 0 < len(name) <= MAX_VALUE and not is_other and not is_severity(name)
