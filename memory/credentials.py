"""What a credential looks like, and what only resembles one.

A group is repeated as `(?>(…)+)` and never as `(…)++`, which matches wrongly before Python 3.11.5.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from memory.vendor_tokens import VENDOR_TOKENS

MASK = "[masked]"


def _not_after(words: tuple[str, ...], name: str) -> str:
    """The name comes first, so that other text is passed over quickly."""
    return name + "".join(f"(?<!{word}{name})(?<!{word}_{name})" for word in words)


# Every repeat below is possessive or bounded, so that no input costs more than linear time.

TOKEN_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"

PASSWORD = r"pass(?:word|wd|phrase)|pwd|(?<=[_.-])(?<!proxy_)(?<!cgi_)(?:store|key)?pass"
KEY = (
    r"(?:api|app|access|account|admin|auth|client|encryption|integration|license|master|private"
    r"|secret|shared|signing|subscription)[_ -]?key(?:[_-](?:base|data))?"
)
# After these words a token is an ordinary id, and a secret is the name of a Kubernetes object.
ID_TOKENS = ("next", "page", "continuation", "idempotency", "cancellation")
NAMED_SECRETS = ("existing", "external", "sealed", "pull")
TOKEN = f"{_not_after(ID_TOKENS, 'token')}|{_not_after(NAMED_SECRETS, 'secret')}|credentials?"
SIGNATURE = r"(?<=[?&;-])sig(?:nature)?(?==)|(?<=[\"_])auth(?=\\?\"|=)"
NAME = rf"(?P<name>(?P<password>{PASSWORD})|{KEY}|{TOKEN}|{SIGNATURE})"
NAME_HINTS = ("pass", "pwd", "key", "token", "secret", "credential", "sig", "auth")
# These name a secret only when its value shows it. `STRIPE_KEY` is one, and `CACHE_KEY` is not.
ID_KEYS = ("public", "cache", "partition", "idempotency", "dedup", "incident", "alert", "group")
DOUBTFUL_NAME = (
    rf"{_not_after(ID_KEYS, 'key')}(?-i:(?<=[A-Z][_-]KEY))|\bx-[a-z-]{{1,30}}-key|[?&;](?:key|code)"
    r"|unseal key \d|(?<![a-z])(?:pass|passcode|pw|psk|auth)"
)

QUOTE = r"(?:\\*+[\"'`“”‘’]|&quot;)"
EMPHASIS = r"[*_~]{0,2}+"  # it is dropped when a message is read, which rejoins name and value
GAP = r"[ \t\xa0]"
# Slack links a value that looks like an email address, a phone number or a host.
LINKED = r"<(?:mailto:|tel:|http://[^\s/<>|]++\|)"
# An unquoted value ends where the next field of a URL, a connection string or a list begins.
BARE = (
    r"(?>(?:[^\s\"'`“”‘’<>|&,;\\]"
    r"|\|(?![^<>\n]{0,200}+>|[\s|]|$)"
    r"|[&,;](?!(?:amp;)?[\w.-]{1,40}+[=:]|[\s\"']|$|[lg]t;|quot;))+)"
)
VALUE = (
    r"(?:\"(?P<double>(?>(?:[^\"\\\n]|\\.)+))\"|'(?P<single>[^'\n]++)'|“(?P<curly>[^“”\n]++)”"
    rf"|\\++\"(?P<escaped>[^\"\\\n]++)\\|(?P<linked>{LINKED}[^\s<>]++>)"
    rf"|(?:```|{QUOTE})?(?!<?https?://)(?P<bare>{BARE}))"
)
NOT_A_FIELD = r"(?![a-z_.-]{2,40}+\d?(?::\s|=[^=\s]))"
URL_START = r"(?::\\?/\\?/|\|(?=[^\s<>|]*+>))"  # Slack's link repeats a URL, less its scheme
ARGUMENTS = r"(?:[^\n|;]|(?<=\\)\n){0,400}?"  # of one command, which a backslash continues
URL_USER = r"[^\s/:<>|\"\[]{0,128}+"

# What stands where a secret would, and is none: a variable, a path, a reading, a state, a word.
STAND_IN = re.compile(
    r"\$(?:[A-Z_][A-Z0-9_]*+|[a-z_]++|\d)|(?:\$[({]|\{|\[(?![^\]]*\d)|&lt;|--|arn:|vault:).*"
    rf"|(?!{LINKED})<.*>|%\w++%?|[*xX•.…_|>=-]++|[~.]?(?>(?:/[a-z0-9_.-]++)+)/?"
    r"|\d{1,5}+\.\d++|\d{1,5}+(?:\.\d++)?(?:ms|s|m|h|d|days|%)|\((?:null|nil|none|not)"
    r"|(?i:true|false|yes|no|not|null|nil|none|undefined|empty|unset|set|ok|valid|invalid|expired"
    r"|missing|required|revoked|rotated|changed|denied|failed|incorrect|wrong|unknown|redacted"
    r"|unauthorized|forbidden|timeout|eof|flag|option|argument|is|was|to|and|or|for|in|with"
    r"|on|off|enabled|disabled|invalid_[a-z]++|x509:)"
)
HUMP = r"[A-Z]{1,5}+[a-z]{2,18}+"
WORD = rf"(?:[a-z]{{1,18}}+|[A-Z]{{1,18}}+(?![a-z])|{HUMP})(?>(?:{HUMP})*)"
WORDS = re.compile(rf"{WORD}(?>(?:[_./-](?:v?\d{{1,4}}+|{WORD}))*)[:!?]?")
RESOURCE_NAME = re.compile(r"[a-z]++(?>(?:[./-](?:[a-z0-9]{1,5}+(?![a-z0-9])|[a-z]++))+)")
DENSE = re.compile(r"(?:s\.)?[\w+/=-]{16,}+")  # Vault's older tokens begin with `s.`
LONG_HEX = re.compile(r"[0-9a-f]{32,}+")
NAME_GOES_ON = re.compile(r"(?<=\w)|(?<=\w[.-])")
MORE_WORDS = re.compile(r" [A-Za-z\"'(]")
SENSITIVE_NAME = re.compile(rf"{NAME}$", re.IGNORECASE)


def _not_a_stand_in(value: str, match: re.Match[str]) -> bool:
    return not STAND_IN.fullmatch(value)


def _not_words(value: str, match: re.Match[str]) -> bool:
    return not (STAND_IN.fullmatch(value) or WORDS.fullmatch(value))


def _looks_random(value: str, match: re.Match[str]) -> bool:
    mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    return mixed and len(value) >= 6 and _not_words(value, match)


def _looks_generated(value: str, match: re.Match[str]) -> bool:
    """Stricter, for where nothing else says that it is a secret."""
    has_both_cases = value not in (value.lower(), value.upper())
    is_dense = has_both_cases and DENSE.fullmatch(value) and _looks_random(value, match)
    return bool(is_dense or LONG_HEX.fullmatch(value))


def _is_assigned(value: str, match: re.Match[str]) -> bool:
    """Whether the value given to a sensitive name is a secret."""
    is_count = value.isdigit() and len(value) < 6 and not match["password"]
    return not (is_count or STAND_IN.fullmatch(value))


def _is_no_name(value: str, match: re.Match[str]) -> bool:
    """A lone `secret` or `token` often comes before the name of one, or of an error."""
    is_lone = match["name"].lower() in ("secret", "token", "credentials") and not (
        NAME_GOES_ON.match(match.string, match.start("name"))
    )
    is_name = RESOURCE_NAME.fullmatch(value) or WORDS.fullmatch(value)
    return _is_assigned(value, match) and not (is_lone and is_name)


def _follows_a_colon(value: str, match: re.Match[str]) -> bool:
    """A colon also joins the parts of an error: `can't read token: connection refused`."""
    is_sentence = match["bare"] and MORE_WORDS.match(match.string, match.end())
    return _is_no_name(value, match) and not (is_sentence and WORDS.fullmatch(value))


@dataclass(frozen=True)
class Rule:
    """Masks the last group that its pattern captures."""

    hints: tuple[str, ...]  # text without any of these, in lower case, can't match
    pattern: str
    is_secret: Callable[[str, re.Match[str]], bool] = _not_a_stand_in

    def apply(self, text: str) -> str:
        return re.sub(self.pattern, self._replace, text)

    def _replace(self, match: re.Match[str]) -> str:
        group = match.lastindex or 0
        value = match[group]
        if match.lastgroup == "bare":
            value = value.rstrip(".)]}")  # they close the sentence or the structure around it
        if not value or match[group].startswith(MASK) or not self.is_secret(value, match):
            return match[0]
        start = match.start(group) - match.start()
        return match[0][:start] + MASK + match[0][start + len(value) :]


RULES = (
    Rule(
        ("private key",),
        r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"((?>(?:(?!-----)[\s\S])+)(?=-----END)"
        r"|(?>(?:(?>(?:\s|\\[nr]|&gt;)*)[A-Za-z0-9+/=]{16,}+)+))",
    ),
    Rule(
        ("hooks.slack.com", "/api/webhooks/", "webhook.office.com", "api.telegram.org"),
        r"(?:hooks\.slack\.com\\?/(?:services|workflows|triggers)\\?/|/api/webhooks/\d{10,}+/"
        r"|webhook\.office\.com/|api\.telegram\.org/bot)((?>(?:[\w@:/-]|\\/){8,}))",
    ),
    # Slack takes `password@host` for an email address, and links it.
    Rule(("<mailto:",), rf"://{URL_USER}:(<mailto:[^\s<>]++>)", lambda value, match: True),
    Rule(
        ("@",),
        rf"{URL_START}{URL_USER}:(?!\d++[/?#,]|//)"
        r"([^\s/<>|\"]{1,256}|[^\s@<>|\"]{1,256}+)@(?!sha\d)",
    ),
    Rule(("@",), r"://([A-Za-z0-9]{32,}+)@"),
    Rule(("oracle:", "sqlplus"), r"(?:oracle:thin:|sqlplus )\w{1,128}+/([^\s@]{1,128}+)@"),
    Rule(("@tcp(",), r"\w:([^\s:]{1,128})@tcp\("),
    Rule(
        ("authorization",),
        rf"(?i)authorization{QUOTE}?{EMPHASIS}{GAP}*+[:=][ \t\xa0\[*]*+{QUOTE}?"
        r"(?>(?:(?:bearer|basic|bot|oauth|splunk|ssws|negotiate|ntlm|[a-z-]{0,12}(?:key|token))"
        r" ++)?)"
        rf"`?(?P<bare>{BARE})",
        lambda value, match: len(value) >= 6 and _not_words(value, match),
    ),
    Rule(("bearer",), r"(?i)\bbearer(?: |%20)(?P<bare>[\w.~+/=-]{12,}+)", _looks_random),
    Rule(
        ("cookie",),
        rf"(?i)(?:\bcookie{QUOTE}?{EMPHASIS}:{EMPHASIS}|--cookie) ?{QUOTE}?"
        r"([\w.-]{1,64}+=[^\s\"'`\\]++(?>(?:(?<=;) [^\s\"'`\\]++)*))",
    ),
    Rule(
        NAME_HINTS,
        rf"(?i){NAME}{QUOTE}?\]?{EMPHASIS}{GAP}*+(?:=>|=&gt;|:=|=(?![=~]))"
        rf"(?:{GAP}++{NOT_A_FIELD})?{VALUE}",
        _is_assigned,
    ),
    Rule(
        NAME_HINTS,
        rf"(?i){NAME}(?<!:secret){QUOTE}?{EMPHASIS}:(?![:=])(?:[*_~]{{1,2}}+\s)?{GAP}*+"
        rf"{NOT_A_FIELD}{VALUE}",
        _follows_a_colon,
    ),
    Rule(NAME_HINTS, rf"(?i){NAME}\*\n{NOT_A_FIELD}{VALUE}", _looks_random),  # a section's field
    Rule(
        NAME_HINTS,
        r"(?:PASSWORD|SECRET|TOKEN|API_KEY)"
        r"(?>(?:_(?!ID|NAME|ARN|FILE|PATH|UR[LI]|VERSION|EXPIR)[A-Z0-9]{1,20}+){1,3})"
        rf"={VALUE}",
        _looks_random,
    ),
    Rule(
        ("key", "code=", "pass", "pw", "psk", "auth"),
        rf"(?i)(?:{DOUBTFUL_NAME}){QUOTE}?{GAP}*+[:=]{GAP}*+{NOT_A_FIELD}{VALUE}",
        _looks_generated,
    ),
    Rule(
        ("routing_key", "pagerduty.com/integration/"),
        rf"(?:routing_key{QUOTE}?[:=] ?{QUOTE}?|pagerduty\.com/integration/)([A-Za-z0-9]{{32}})\b",
    ),
    Rule(
        ("--", "pass "),
        rf"(?i)(?<![\w-])(?:--(?!no-|ask-)[a-z-]{{0,40}}?|-(?=storepass|keypass))"
        rf"{NAME} ++(?!-){VALUE}",
        _is_no_name,
    ),
    Rule(
        ("value",),  # a container's environment
        rf"(?i){NAME}{QUOTE}?,?\s{{1,40}}+{QUOTE}?value{QUOTE}?: ?{VALUE}",
        _is_assigned,
    ),
    Rule(("</", "&lt;/"), rf"(?i){NAME}(?:>|&gt;)([^\s<>&]++)(?:<|&lt;)/"),
    Rule(
        ("password", "identified"),
        r"(?:PASSWORD|(?i:with password|identified (?:with \w++ )?by)) '([^'\n]++)'",
    ),
    Rule(
        ("pass", "key"),
        rf"(?i)(?:password|passphrase|requirepass|{KEY}) (?:is |is now )?{NOT_A_FIELD}{VALUE}",
        _looks_random,
    ),
    Rule(
        ("password", "token", "secret", "vault "),
        r"(?i)(?:(?:password|token|secret)(?: for(?: [\w.-]{1,40}+){1,3})? is(?: now)?"
        rf"|vault (?:login|operator unseal)) {VALUE}",
        _looks_generated,
    ),
    Rule(("mysql", "mariadb"), rf"\b(?:mysql|mariadb){ARGUMENTS} -p{VALUE}"),
    Rule(("redis-cli",), rf"redis-cli{ARGUMENTS} -a {VALUE}"),
    Rule(("sqlcmd",), rf"sqlcmd{ARGUMENTS} -P ?{VALUE}"),
    Rule(("ldap",), rf"ldap(?:search|add|modify|delete|whoami){ARGUMENTS} -w {VALUE}"),
    Rule(
        ("sshpass", " login", "mongo"),
        rf"(?:sshpass|(?:(?:docker|podman|registry|az|oc) login|mongo(?:sh|dump|restore) )"
        rf"{ARGUMENTS}) ?(?<= )-p {VALUE}",
    ),
    Rule(("--password-stdin",), rf"echo (?:-n )?{VALUE} ?\|(?={ARGUMENTS}--password-stdin)"),
    Rule(
        ("curl", "etcdctl"),
        rf"(?:curl|etcdctl){ARGUMENTS} (?:-u ?|--user[ =]){QUOTE}?[^\s:]{{0,128}}+:{VALUE}",
    ),
    *(Rule((hint,), f"{TOKEN_START}({token})") for hint, token in VENDOR_TOKENS.items()),
)
HINTS = {hint for rule in RULES for hint in rule.hints}


def is_secret_field(name: object, value: object) -> bool:
    if not (isinstance(name, str) and isinstance(value, str) and value):
        return False
    if name.lower().endswith(("authorization", "cookie")):
        return not (STAND_IN.fullmatch(value) or WORDS.fullmatch(value))
    match = SENSITIVE_NAME.search(name)
    return match is not None and _is_assigned(value, match)
