"""Each row keeps its record as JSON in `body`; other columns exist to be searched by."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    text,
)

metadata = MetaData()

facts = Table(
    "facts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

counters = Table(
    "counters",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", BigInteger, nullable=False),
)

records = Table(
    "records",
    metadata,
    Column("key", Text, primary_key=True),
    Column("audience", Text, nullable=False),
    Column("revision", BigInteger, nullable=False, index=True),
    Column("indexed", BigInteger, nullable=False),  # the revision that Hindsight has
    Column("indexed_audience", Text),  # and the bank that has it
    Column("body", Text),  # null once removed
)
_unindexed = text("indexed != revision")
Index("ix_records_unindexed", records.c.key, sqlite_where=_unindexed, postgresql_where=_unindexed)

channels = Table(
    "channels",
    metadata,
    Column("id", Text, primary_key=True),
    Column("body", Text, nullable=False),
)

episodes = Table(
    "episodes",
    metadata,
    Column("id", Text, primary_key=True),
    Column("channel", Text, nullable=False),
    Column("audience", Text, nullable=False),
    Column("rule", Text, nullable=False),
    Column("live", Boolean, nullable=False),
    Column("stripped", Boolean, nullable=False),  # its alert and thread text have expired
    Column("rank", Integer),  # its place in a list of open episodes
    Column("opened_at", Double, nullable=False, index=True),
    Column("seen_at", Double, nullable=False),
    Column("summary", Text),  # apart, for reports; null for a recovery whose alert never came
    Column("reading", Text, nullable=False),  # apart, to match a message without the advice
    Column("body", Text, nullable=False),
    Index("ix_episodes_problem", "channel", "rule", "seen_at"),
    Index("ix_episodes_channel", "channel", "opened_at"),
    Index("ix_episodes_live", "live", "channel", "opened_at"),
    Index("ix_episodes_stripped", "stripped", "seen_at"),
)

messages = Table(
    "messages",
    metadata,
    Column("channel", Text, primary_key=True),
    Column("ts", Text, primary_key=True),
    Column("episode", Text, nullable=False, index=True),
    Column("at", Double, nullable=False, index=True),
    Column("body", Text, nullable=False),
)

deploys = Table(
    "deploys",
    metadata,
    Column("channel", Text, primary_key=True),
    Column("ts", Text, primary_key=True),
    Column("audience", Text, nullable=False),
    Column("service", Text, nullable=False),
    Column("at", Double, nullable=False),
    Column("body", Text, nullable=False),
    Index("ix_deploys_service", "service", "at"),
)

jobs = Table(
    "jobs",
    metadata,
    Column("key", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("priority", Integer, nullable=False),
    Column("due_at", Double, nullable=False),
    Column("leased_until", Double, nullable=False),
    Column("claims", Integer, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("crashes", Integer, nullable=False),  # runs in a row that ended without a word
    Column("version", Integer, nullable=False),  # rises when it is asked for again
    Column("error", Text),
    Column("body", Text, nullable=False),
    Index("ix_jobs_queue", "state", "kind", "priority", "due_at"),
    Index("ix_jobs_leases", "state", "kind", "leased_until"),
)

forms = Table(
    "forms",
    metadata,
    Column("id", Text, primary_key=True),
    Column("at", Double, nullable=False),
    Column("body", Text, nullable=False),
)

audit = Table(
    "audit",
    metadata,
    Column("id", Text, primary_key=True),
    Column("at", Double, nullable=False),
    Column("by", Text, nullable=False),
    Column("audience", Text, nullable=False),
    Column("what", Text, nullable=False),
)
