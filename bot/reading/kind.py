"""Whether a bot's message is an alert, a deploy notice or neither."""

import re

from bot.reading import words
from bot.reading.labels import HOST_KEYS, NAME_KEYS, SERVICE_KEYS, SEVERITY_KEYS, STATE_KEYS
from bot.reading.post import Post
from bot.reading.severity import is_severity, urgency_of
from bot.reading.state import FIRING_COUNT, RECOVERY, stated_state
from bot.reading.tone import Tone
from bot.reading.words import any_word
from bot.text import word_set, words_of
from memory.records.reading import Kind, State, Urgency

MONITOR = re.compile(
    "alert|alarm|monitor|watch|uptime|health|status|incident|on-?call|pager|elastic|new relic|"
    + "|".join(sorted(words.MONITORS))
)
# The everyday business of bots that share a channel with alerts.
OFFICE_WORK = any_word(r"""
    stand-?up retro(?:spective)? (?:pull|merge)\srequests? pr\s?#\d+ new\scommits? pushed\sto
    commented review\srequested requested\s(?:\w+\s)?review (?:new|created\sa)\s(?:poll|ticket)
    (?<!.)poll(?=:) (?<!.)reminder(?!.*\b(?:still|firing|unresolved)\b) post-?mortem drill game\sday
    (?:daily|weekly|monthly|quarterly)\s(?:[\w-]+\s){0,2}(?:summary|report|recap|digest)(?!.*\bfail)
    (?:is|are|now|goes|going|you['’]re)\s(?:now\s)?(?:on|off)[\s-]call hand-?(?:off|over)
    on-?call\s(?:shift|schedule|rotation|change|reminder|for|today|this)
    (?:scheduled|planned|upcoming)\smaintenance maintenance\s(?:window|scheduled)
    will\sbe\s(?:down|unavailable|offline) downtime(?:start|end|cancelled)
    test\s(?:message|notification) alerts?\s(?:summary|digest) all\ssystems\s(?:are\s)?operational
    request(?:s|ed)\s(?:access|approval) turned\s(?:on|off)\s(?:the\s)?(?:feature\s)?flag
    added\s(?:an?\s)?(?:note|comment|tags?) snoozed silenced (?:un)?muted reassigned action\sitems?
    (?:deploy\w*|code|release)\sfreeze kudos congrat\w+ thank\syou birthday (?<!.)blog(?=:)
    out\sof\s(?:the\s)?office on\s(?:vacation|holiday|leave)
    (?:created|moved|transitioned|assigned)\s(?:an?\s)?(?:bug|task|story)
""")
OFFICE_SENDER = any_word(r"""
    jira(?!\sservice) linear asana trello notion confluence zendesk intercom calendar standup
    geekbot polly donut giphy figma zoom dependabot renovate rss feeds?
""")
BUILD = any_word(
    r"builds? ci workflow\srun pipeline\s#?\d+ tests?\s(?:passed|failed) lint coverage"
)
BUILD_SENDER = any_word(
    r"github gitlab bitbucket jenkins circleci buildkite travis teamcity drone sonar\w* codecov ci"
)
DEPLOY = any_word(r"""
    [a-z]*deploy(?:s|ed|ing|ments?)? released releasing release\s\S*\d\S* new\s(?:release|version)
    roll(?:ed|ing)?[\s-]?(?:out|back) promot(?:ed|ing|ion) shipped is\s(?:now\s)?live
    helm\s?(?:release|upgrade|install) sync(?:ed|ing)?\s(?:operation|status) kustomization
    upgraded\s\S+\s(?:from\s\S+\s)?to\sv?\d+ terraform\sapply apply\s(?:complete|finished|failed)
    déploie?\w* déployé\w* despliegue desplegad[oa] implanta\w+ bereitgestellt ausgerollt депло\w+
""")
UNSPACED_DEPLOY = re.compile("デプロイ|リリース|部署|发布|배포")
DEPLOY_SENDER = re.compile(
    r"deploy|release|argo ?cd|flux|helm|kustomize|spinnaker|octopus|terraform"
)
# Trouble with what is running, which no deploy notice reports.
ILL_HEALTH = any_word(r"""
    degraded unhealthy unavailable replicas crash\w* latency error\srate down stuck 5xx \w+exception
""")
BLAMES_DEPLOY = any_word(r"(?:after|since|following)\s(?:\w+\s){0,2}(?:deploy\w*|release|rollout)")
MEASUREMENT = re.compile(r"\d ?(?:%|°|ms\b|[gmt]i?b\b)|[<>]=? ?\d|threshold")
MACHINE = re.compile(r"[a-z]{2}-?\d+\b|\w/\w+/\w|\w\.(?:sh|py|service)\b")  # a host, path or unit
RESOURCE = any_word(r"""
    disk cpu memory ram swap load inodes? latency p9\d queue lag connections usage utili[sz]ation
    temperature space capacity quota battery replicas? pool circuit
""")
CHORE = words.SUCCEEDED | word_set("finished renewed rotated scaled uploaded synced created")
OUTCOMES = {
    "failed": any_word(
        r"fail\w* errors? errored aborted cancell?ed timed\sout fehlgeschlagen échec"
    ),
    "succeeded": any_word(r"""
        succe\w+ complete\w* finished done deployed released live synced ready promoted shipped
        upgraded rolled now\srunning erfolgreich réussi exitoso sucesso
    """),
    "started": any_word(
        r"start\w* \w+(?:ying|sing|cing) rolling in\sprogress queued pending began"
    ),
}
ASIDE = re.compile(r"\([^()]*\)|\"[^\"]*\"")
QUOTATION = re.compile(r"[\"“][^\"“”]*[\"”]")
AFTER_VERSION = re.compile(r"(\b(?:v\d+|\d+\.\d+)\b[^:\n]{0,60}): (?!fail|error|succe).*")
ALERT_MARKERS = (words.FIRING - {"failed", "failure"}) | words.ALARMS | words.RECOVERED
ENOUGH_SIGNS = 2


def kind_of(post: Post) -> Kind:
    if _is_surely_alert(post):
        return Kind.ALERT
    if _is_office_work(post):
        return Kind.CHATTER
    if any(map(_declares_alert, post.marker_words[:3])):
        return Kind.ALERT
    if _is_deploy(post):
        return Kind.DEPLOY
    if _is_build(post) or _is_routine_success(post):
        return Kind.CHATTER
    return Kind.ALERT if _signs_of_alert(post) >= ENOUGH_SIGNS else Kind.CHATTER


def outcome_of(post: Post) -> str:
    """How a deploy went."""
    status = " ".join(post.values(STATE_KEYS)).lower()
    for text in (status, *_without_change_notes(post.lead_text).split(": "), post.standfirst):
        for outcome, pattern in OUTCOMES.items():
            if pattern.search(text):
                return outcome
    if post.tone is Tone.BAD:
        return "failed"
    return "succeeded" if post.tone is Tone.GOOD else "started"


def _is_surely_alert(post: Post) -> bool:
    """Then its subject doesn't matter: alerts are also raised about deploys and birthday emails."""
    is_red_monitor = post.tone is Tone.BAD and MONITOR.search(post.sender.lower())
    return bool(FIRING_COUNT.search(post.lead_text) or "alertname" in post.labels or is_red_monitor)


def _declares_alert(marker: str) -> bool:
    return marker in ALERT_MARKERS or marker in ("critical", "warn")


def _is_office_work(post: Post) -> bool:
    first_word = words_of(post.lead_text)[:1]
    if any(word in post.marker_words and _declares_alert(word) for word in first_word):
        return False
    return bool(OFFICE_WORK.search(post.lead_text) or OFFICE_SENDER.search(post.sender.lower()))


def _is_deploy(post: Post) -> bool:
    sender = post.sender.lower()
    news = _without_change_notes(post.lead_text)
    if ILL_HEALTH.search(news) or (BLAMES_DEPLOY.search(news) and words.TROUBLE.search(news)):
        return False
    if BUILD_SENDER.search(sender) and news.startswith("issue"):
        return False
    return bool(DEPLOY.search(news) or UNSPACED_DEPLOY.search(news) or DEPLOY_SENDER.search(sender))


def _without_change_notes(text: str) -> str:
    """`Deployed v2: fix the crash` and `Deployed v2 (fix the crash)` report no crash."""
    return AFTER_VERSION.sub(r"\1", ASIDE.sub("", text))


def _is_build(post: Post) -> bool:
    sender = post.sender.lower()
    if MONITOR.search(sender) or words.ALARMS.intersection(words_of(post.lead_text)):
        return False
    return bool(BUILD_SENDER.search(sender) or BUILD.search(post.lead_text))


def _is_routine_success(post: Post) -> bool:
    """A backup that reports every night that it ran is not recovering from anything."""
    said = set(words_of(post.lead_text))
    recovers = said & (words.RECOVERED | {"again", "recovery"}) or RECOVERY.search(post.lead_text)
    alarms = said & words.ALARMS or post.tone in (Tone.BAD, Tone.WARY)
    return bool(said & CHORE) and not (recovers or alarms or words.TROUBLE.search(post.lead_text))


def _signs_of_alert(post: Post) -> int:
    own_words = QUOTATION.sub("", post.lead_text)
    strong = (
        words.TROUBLE.search(own_words),
        post.tone in (Tone.BAD, Tone.WARY),
        stated_state(post) in (State.RESOLVED, State.ACKNOWLEDGED),
        any(is_severity(word) and urgency_of(word) > Urgency.LOW for word in post.marker_words),
        any(post.values(SEVERITY_KEYS)),
    )
    weak = (
        MONITOR.search(post.sender.lower()),
        post.tone is Tone.GOOD,
        words.OPEN.intersection(post.marker_words),
        RESOURCE.search(post.lead_text) or MACHINE.search(post.lead_text),
        ALERT_MARKERS.intersection(words_of(own_words)),
        words.TROUBLE.search(words.normalise(post.text)),
        MEASUREMENT.search(post.text),
        any(post.values(HOST_KEYS + SERVICE_KEYS + NAME_KEYS)),
    )
    return ENOUGH_SIGNS * sum(map(bool, strong)) + sum(map(bool, weak))
