import json
import re
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.patterns import patterns
from memory.credentials import HINTS, MASK
from memory.errors import Refused
from memory.masking import MAX_DEPTH, Masker

mask = Masker().text

BODY = "q7Rw2Zk9" * 6
TOKENS = [
    "xox" + "b-1234567890-" + BODY,
    "xa" + "pp-1-A01-" + BODY,
    "AK" + "IA" + "Q7RW2ZK9" * 2,
    "gh" + "p_" + BODY,
    "github" + "_pat_" + BODY,
    "gl" + "pat-" + BODY,
    "gs" + "k_" + BODY,
    "sk" + "-proj-" + BODY,
    "sk" + "_live_" + BODY,
    "AI" + "za" + BODY,
    "S" + "G." + BODY[:22] + "." + BODY,
    "hv" + "s." + BODY,
    "dp" + ".st.prd." + BODY,
    "LS0tLS1CRUdJ" + "TiBSU0E" + BODY,
    "ey" + "JhbGciOiJIUzI1NiJ9." + BODY + "." + BODY,
]
PEM_BEGIN, PEM_END = (f"-----{end} RSA PRIVATE" + " KEY-----" for end in ("BEGIN", "END"))

# Each has a secret in place of §.
PLACES = [
    "postgres://app:§@db.internal:5432/orders?owner=a@b.io",
    "redis://:§@cache:6379/0",
    "amqp://me@corp.io:§@mq/",
    r'{"dsn":"mysql:\/\/app:§@db\/x"}',
    "<https://bob:§@ci.example.com/job|bob:§@ci.example.com/job>",
    "dial app:§@tcp(db:3306)/orders",
    "<https://hooks.slack.com/services/§|hooks.slack.com/services/§>",
    "Authorization: Bearer §",
    "curl -H 'Authorization: Basic §' https://api",
    '{"Authorization": ["Token §"]}',
    "sent bearer § to the gateway",
    "X-Api-Key: §",
    "PRIVATE-TOKEN: §",
    "DB_PASSWORD=§ ./migrate",
    "export AWS_SECRET_ACCESS_KEY='§'",
    "DB_PASS=§",
    "DATABASE_PASSWORD_PROD=§",
    "Server=db;User Id=sa;Pwd=§;Encrypt=true",
    "<https://api.example.com/v1?access_token=§&amp;page=2|the call>",
    "https://bucket.example.com/dump?X-Amz-Signature=§&X-Amz-Expires=60",
    '{"user": "bob", "password": "§", "port": 5432}',
    r'{"log": "{\"clientSecret\":\"§\"}"}',
    "{'api_key': '§'}",
    "password = “§”",
    ":password =&gt; &quot;§&quot;",
    "Config(user=bob, password=§)",
    "db:\n  password: §\n  port: 5432",
    "*Password:* `§`",
    "*Password*\n§",
    "**Password:** §",
    "_password_: §",
    "*password*=§",
    "password: ```§```",
    "password:\xa0§",
    "*Authorization*: Bearer `§`",
    "can't read token: password: §",
    "secret: § was rejected",
    "- name: API_TOKEN\n  value: §",
    "&lt;password&gt;§&lt;/password&gt;",
    "deploy --token § --force",
    "deploy --db-password=§",
    "mysql -h db -u root -p§ orders",
    "redis-cli -h cache -a § flushall",
    "docker login -u bob -p § registry.example.com",
    "curl -s -u admin:§ https://es:9200",
    "ALTER USER app WITH PASSWORD '§';",
    "the new password is §.",
    "Authorization: Api-Token §",
    "curl https://es:9200 \\\n  -u admin:§",
    "mysql -u root \\\n  -p§",
    "sqlcmd -S db -U sa -P §",
    "ldapsearch -D cn=admin -w § uid=bob",
    "keytool -list -storepass §",
    "echo § | docker login -u bob --password-stdin",
    "jdbc:oracle:thin:scott/§@db:1521:orcl",
    "ALTER USER app IDENTIFIED WITH caching_sha2_password BY '§';",
]
# Here only a value that looks generated is taken for a secret.
DOUBTFUL_PLACES = [
    "STRIPE_KEY=§ ./sync",
    "DD-APPLICATION-KEY: §",
    "x-functions-key: §",
    "https://maps.example.com/geocode?key=§&q=depot",
    "user=bob pass=§",
    "DB_PW='§'",
    "the token is §.",
    "the password for the replica is now §",
    "Unseal Key 2: §",
    "vault login §",
]
ORDINARY = [
    'FATAL: password authentication failed for user "app"',
    "token expired",
    "can't refresh token: invalid_grant",
    "API_KEY_ID=a1b2c3d4 SECRET_NAME=db2main routing_key=orders.created",
    "max_tokens=500 token_count=12 tokens: 900",
    "secret: db-credentials not found",
    'secret "db-credentials" not found, --secret tls-cert-2024, secretName: regcred',
    "--password=$DB_PASS --token ${TOKEN} --api-key $(cat key) --password-file /run/pw",
    "password={{ vault_password }} token=&lt;your-token&gt; secret=**** PWD=/home/app",
    "the --password flag is ignored",
    "failed to refresh token: oauth2: cannot fetch token: 401 Unauthorized",
    "failed to get token: context deadline exceeded",
    "Failed to reset password: connection refused",
    "invalid credentials: user=bob",
    "Access denied for user 'app'@'10.0.0.7' (using password: YES)",
    "Authorization: denied for role viewer",
    "Authorization: Bearer token missing",
    "Authorization: Bearer $TOKEN",
    "automountServiceAccountToken: false",
    "next_token=q7Rw2Zk9q7Rw fencing token=33 pass=12 fail=0 proxy_pass=backend",
    "duplicate key=orders_pkey partition_key=7f3a9c cache key: user:42",
    "commit 3f786850e387550fdab836ed7e6dc881de23001b trace 550e8400-e29b-41d4-a716-446655440000",
    "pod sk-learn-pipeline-7d9f8c6b5-x2x9k on i-0a1b2c3d4e5f60718, task-1234567890abcdefghijklmn",
    "docker://nginx:1.25@sha256:3f786850e387550fdab8 and ssh://git@host:22/repo",
    "https://example.com:8443/users/@bob <mailto:bob@example.com|bob@example.com>",
    "arn:aws:secretsmanager:eu-west-1:123456789012:secret:prod/db-AbC123",
    "if token == expected and password != other: mkdir -p /data; mysql -u root -p orders",
    f"expected {PEM_BEGIN} but got a certificate",
    "ClientSecret: InvalidClientError was raised. Cookie: too large",
    "time_to_first_token=1.2s cost_per_token=0.002 basic_auth=enabled password=(null)",
    'Post "https://sts.example.com/token": x509: certificate has expired',
    "helm upgrade db --set auth.existingSecret=pg-auth; ansible-playbook --ask-pass site.yml",
    "imagePullSecret: regcred, continuation_token=q7Rw2Zk9q7Rw",
    "| disk full |owner:alice@example.com|",
    "CACHE_KEY=3f786850e387550fdab836ed7e6dc881 dedup_key=3f786850e387550fdab836ed7e6dc881",
]

secrets = st.text(string.ascii_letters + string.digits, min_size=8, max_size=30).map(
    "k9Q{}7z".format
)
fragments = st.sampled_from(
    [*sorted(HINTS), *TOKENS, *ORDINARY, *PLACES, *DOUBTFUL_PLACES, MASK, PEM_BEGIN, PEM_END]
) | st.sampled_from(["password", "://", "hunter2", *" =:\"'\\\n@&;)."])
muddles = st.lists(fragments | st.text(max_size=4), max_size=10).map("".join)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | muddles,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(fragments, inner, max_size=3),
    max_leaves=8,
)


@pytest.mark.parametrize("place", PLACES)
def test_only_the_secret_is_replaced(place):
    assert mask(place.replace("§", "q7Rw2Zk9x4Tb")) == place.replace("§", MASK)


@pytest.mark.parametrize("place", DOUBTFUL_PLACES)
def test_a_doubtful_name_is_judged_by_its_value(place):
    for secret in (BODY, "3f786850" * 4):
        assert mask(place.replace("§", secret)) == place.replace("§", MASK)
    for harmless in ("OPS-1234", "exports/2026-03/orders.csv", "ConnectionResetByPeer", "12"):
        assert mask(place.replace("§", harmless)) == place.replace("§", harmless)


@given(st.sampled_from(PLACES), secrets, st.sampled_from(ORDINARY))
def test_any_secret_is_replaced_beside_any_ordinary_line(place, secret, line):
    text = f"{line}\n{place}\n{line}"
    assert mask(text.replace("§", secret)) == text.replace("§", MASK)


@pytest.mark.parametrize("token", TOKENS, ids=range(len(TOKENS)))
@pytest.mark.parametrize("place", ["got § back", "`§`", r"line\n§", "<https://x.io/?t%3D§|x>"])
def test_a_vendor_token_is_replaced_wherever_it_stands(token, place):
    assert mask(place.replace("§", token)) == place.replace("§", MASK)


@pytest.mark.parametrize("text", ORDINARY)
def test_ids_and_error_text_are_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    ("place", "secret"),
    [
        ("password=§ user=bob", "swordfish"),
        ("password: §", "swordfish"),
        ("secret=§", "open-sesame"),
        ("password=§ | tee log", "pa|ss"),
        ("token: § was refused", "qwrzkx" * 5),
        ('{"routing_key": "§"}', BODY[:32]),
        ("client-secret: §", "open-sesame"),
        ("password=§ user=bob", "p&amp;ss,w0rd;!"),
        ('password="§"', r"correct horse \" battery"),
        ("postgres://app:§@db/x", "p@ss:w0rd"),
        ("postgres://app:§@db/x", "ab/cd+ef=="),
        ("postgres://app:§/x", "<mailto:hunter2@db.io|hunter2@db.io>"),
        ('curl --cookie "§" https://api', "sid=q7Rw2Zk9"),
        ("Cookie: § was sent", "theme=dark; sid=q7Rw2Zk9"),
        (f"{PEM_BEGIN}§{PEM_END} failed", f"\n{BODY}\nab==\n"),
        (f'"{PEM_BEGIN}§{PEM_END}"', rf"\n{BODY}\n"),
        (f"{PEM_BEGIN}§ (truncated)", f"\n{BODY}\n{BODY}"),
    ],
)
def test_an_awkward_secret_is_replaced_whole(place, secret):
    assert mask(place.replace("§", secret)) == place.replace("§", MASK)


@given(muddles)
def test_masking_twice_changes_nothing(text):
    assert mask(mask(text)) == mask(text)


@given(json_values)
def test_masked_data_is_still_json_and_is_stable(value):
    masked = Masker().data(value)
    assert Masker().data(json.loads(json.dumps(masked))) == masked


def test_data_is_masked_by_content_and_by_field_name():
    event = {
        "text": f"key {TOKENS[0]}",
        "headers": {"Authorization": "Basic q7Rw2Zk9"},
        "fields": [{"title": "DB password", "value": "hunter2"}, {"title": "Host", "value": "db1"}],
        "api_key": "abc",
        "secret_name": "db-credentials",
        "tokens": 12,
    }
    assert Masker().data(event) == event | {
        "text": f"key {MASK}",
        "headers": {"Authorization": MASK},
        "fields": [{"title": "DB password", "value": MASK}, {"title": "Host", "value": "db1"}],
        "api_key": MASK,
    }


def test_a_secret_styled_apart_from_its_name_is_masked():
    runs = [{"type": "text", "text": "password: "}, {"type": "text", "text": "hunter2"}]
    assert Masker().data(runs) == [{"type": "text", "text": f"password: {MASK}"}]


def test_nesting_past_the_limit_is_refused():
    with pytest.raises(Refused, match="nested"):
        Masker().data(json.loads("[" * (MAX_DEPTH + 1) + "]" * (MAX_DEPTH + 1)))


def test_a_teams_own_pattern_is_masked_and_never_eats_a_mask():
    masker = Masker([r"ACME-\d+", "mask", "x*"])
    assert masker.text("ACME-42 token=abc123") == f"{MASK} token={MASK}"


@pytest.mark.parametrize("link", ["<mailto:§@x.io|§@x.io>", "<http://§.io|§.io>", "<tel:§|§>"])
def test_a_value_that_slack_linked_is_masked(link):
    assert mask(f"password: {link}".replace("§", "q7Rw2Zk9")) == f"password: {MASK}"


def test_a_teams_pattern_spares_an_id_that_it_matches_by_chance():
    ts, id = "1773480600.123456", "123456789012"
    ids = {"id": id, "twins": [id], "card_ts": ts, "pasted": {ts: ""}, "mutes": {id: None}}
    masker = Masker([r"\b\d{12}\b", r"\b\d{10}\b"])
    assert masker.data(ids | {"text": id}) == ids | {"text": MASK}


@pytest.mark.parametrize("pattern", [r"\w+", r"\d{10}", r"\b[A-Z0-9]{11}\b", r"\d{4}-\d\d"])
def test_a_pattern_that_would_break_every_record_is_refused(pattern):
    with pytest.raises(Refused, match="Narrow it"):
        Masker([pattern])


def test_a_broken_pattern_is_named():
    with pytest.raises(Refused, match="ACME-"):
        Masker(["ACME-("])


def test_no_pattern_repeats_a_group_possessively():
    """Debian 12's Python matches those wrongly, and this one may not."""
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")
    assert [where for where, each, _ in patterns() if possessive.search(each.pattern)] == []
