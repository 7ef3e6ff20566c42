"""The whole environment of Hindsight's API. The user's HINDSIGHT_* variables never reach it."""

import os
from dataclasses import dataclass, field
from pathlib import Path

MODEL = "Xenova/all-MiniLM-L6-v2"
MODEL_FILE = "onnx/model.onnx"

INHERITED = (
    *("PATH", "HOME", "TMPDIR", "LANG", "LC_ALL", "LD_LIBRARY_PATH"),
    *("PYTHONPATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"),
)
OFFLINE = {
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "TRANSFORMERS_VERBOSITY": "error",
}
SETTINGS = {
    "HOST": "127.0.0.1",
    "TENANT_EXTENSION": "hindsight_api.extensions.builtin.tenant:ApiKeyTenantExtension",
    "MCP_ENABLED": "false",
    "ENABLE_FILE_UPLOAD_API": "false",
    "WORKER_ID": "hotstove",  # its jobs stick when this changes
    "DB_POOL_MIN_SIZE": "2",
    "DB_POOL_MAX_SIZE": "20",
    # These would keep incident text after it is forgotten.
    "LOG_LEVEL": "warning",
    "LLM_TRACE_ENABLED": "false",
    "ENABLE_OBSERVATION_HISTORY": "false",
    "ENABLE_MENTAL_MODEL_HISTORY": "false",
    "OPERATION_RETENTION_DAYS": "1",  # each edit leaves a finished job, kept for good by default
    "DB_POOL_SLOW_ACQUIRE_THRESHOLD_SECONDS": "1",  # or a busy machine fills the log
    # No LLM and no torch.
    "LLM_PROVIDER": "none",
    "RETAIN_EXTRACTION_MODE": "chunks",
    "RERANKER_PROVIDER": "rrf",
    "EMBEDDINGS_PROVIDER": "onnx",
    "EMBEDDINGS_ONNX_MODEL_ID": MODEL,
    "EMBEDDINGS_ONNX_QUERY_PREFIX": "",  # the default prefixes suit E5 only
    "EMBEDDINGS_ONNX_PASSAGE_PREFIX": "",
    # Speed.
    "QUERY_ANALYZER_LANGUAGES": "en",  # it would load 200 locales, for dates that we never ask for
    "DB_SESSION_SETUP_ON_ACQUIRE": "false",  # a round trip that only a connection pooler needs
    "SEMANTIC_LINK_MIN_SIMILARITY": "1",  # links serve only graph retrieval, which is off
    "VECTOR_INDEX_MIN_ROWS": "300",  # a smaller bank is searched exactly, and as fast
    "GZIP_MIN_SIZE": "-1",
    "RECALL_DIAGNOSTIC_PHASES": "false",
}
# Groq's free plan allows 8,000 tokens a minute, and counts the prompt plus the longest answer.
GROQ_LIMITS = {
    "LLM_GROQ_SERVICE_TIER": "on_demand",
    "LLM_MAX_CONCURRENT": "1",
    "LLM_REASONING_EFFORT": "low",
    "SKIP_LLM_VERIFICATION": "true",
    "REFLECT_MAX_CONTEXT_TOKENS": "6000",
    "REFLECT_MAX_COMPLETION_TOKENS": "1000",
    "REFLECT_MAX_ITERATIONS": "5",
    "RECALL_MAX_TOKENS": "1000",
    "RECALL_INCLUDE_CHUNKS": "false",  # a passage is its own chunk, so it would be sent twice
    "CONSOLIDATION_MAX_COMPLETION_TOKENS": "2000",
    "MENTAL_MODEL_MIN_REFRESH_INTERVAL_SECONDS": "900",
}


@dataclass(frozen=True)
class Llm:
    """Groq, for reflect. With `full` it also serves observations and mental models."""

    api_key: str = field(repr=False)
    model: str
    base_url: str | None = None  # as GROQ_BASE_URL
    full: bool = False


def environment(
    port: int, api_key: str, database_url: str, password: str, model: Path, llm: Llm | None
) -> dict[str, str]:
    settings = SETTINGS | {
        "PORT": str(port),
        "TENANT_API_KEY": api_key,
        "DATABASE_URL": database_url,
        "EMBEDDINGS_ONNX_MODEL_PATH": str(model / MODEL_FILE),
        "EMBEDDINGS_ONNX_TOKENIZER_NAME_OR_PATH": str(model),
        **(_groq(llm) if llm else {}),
    }
    return {
        **{name: os.environ[name] for name in INHERITED if name in os.environ},
        **OFFLINE,
        "PGPASSWORD": password,  # not in the URL, which gets logged
        **{f"HINDSIGHT_API_{name}": value for name, value in settings.items()},
    }


def _groq(llm: Llm) -> dict[str, str]:
    prefix = "LLM" if llm.full else "REFLECT_LLM"
    settings = {"PROVIDER": "groq", "API_KEY": llm.api_key, "MODEL": llm.model}
    if llm.base_url:
        url = llm.base_url.rstrip("/")
        settings["BASE_URL"] = url if url.endswith("/v1") else f"{url}/openai/v1"
    return GROQ_LIMITS | {f"{prefix}_{name}": value for name, value in settings.items()}
