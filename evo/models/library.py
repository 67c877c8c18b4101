"""litellm, loaded on first use and confined to translating one call."""

import functools
import inspect
import logging
import os
import threading
import warnings
from datetime import datetime
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import httpx

_SWITCHES = {
    "LITELLM_MODE": "PRODUCTION",  # Its default mode reads `.env`.
    # Each of these tables is otherwise downloaded.
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_LOCAL_AUTOROUTER_PRESETS": "True",
    "LITELLM_LOCAL_BLOG_POSTS": "True",
    "LITELLM_LOCAL_POLICY_TEMPLATES": "True",
    # OpenAI's route then takes our HTTP client like the others, with no SDK and its retries in between.
    "EXPERIMENTAL_OPENAI_BASE_LLM_HTTP_HANDLER": "True",
}
_loading = threading.Lock()


def load() -> ModuleType:
    """The litellm module. The first call takes seconds, so keep it off the event loop."""
    with _loading:
        return _import()


@functools.cache
def _import() -> ModuleType:
    os.environ.update(_SWITCHES)
    warnings.filterwarnings("ignore", "Items? .* the `ReadOnly` qualifier")  # Of litellm's own types.
    import litellm

    litellm.disable_hf_tokenizer_download = True
    litellm.suppress_debug_info = True
    logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)
    vars(litellm.main)["encoding"] = _LazyTokenizer()
    return litellm


class _LazyTokenizer:
    """litellm loads a tokenizer of some 30 MB for every route, and few of them use it."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(load().main._load_default_encoding(), name)


async def call(client: "httpx.AsyncClient", **arguments: Any) -> Any:
    """What `litellm.acompletion(**arguments)` returns, with one request made through `client`.

    `acompletion` itself adds retries, a logging task that outlives the event loop, and a hop to a
    thread that strands a coroutine when the call is cancelled. This is the part that it wraps
    (`litellm.completion` would lead back to it).
    """
    litellm = load()
    if "tools" in arguments:
        from litellm.completion_extras import responses_api_bridge

        vars(responses_api_bridge)["acompletion"] = _through_responses_api
    log = litellm.Logging(
        model=arguments["model"],
        messages=arguments["messages"],
        stream=False,
        call_type="acompletion",
        start_time=datetime.now(),
        litellm_call_id="evo",
        function_id="evo",
    )
    return await litellm.main.completion(
        **arguments,
        acompletion=True,
        litellm_logging_obj=log,
        client=_adapted(client, arguments),
        max_retries=0,
        drop_params=False,
    )


async def _through_responses_api(*, client: Any, logging_obj: Any, **given: Any) -> Any:
    """OpenAI's newer models call functions only there. litellm's own bridge to it would drop `client`."""
    from litellm.completion_extras import responses_api_bridge

    convert: Any = responses_api_bridge.transformation_handler
    common = {key: given[key] for key in ("model", "messages", "optional_params", "litellm_params")}
    request = convert.transform_request(
        **common, headers=given["headers"], litellm_logging_obj=logging_obj, client=client
    )
    request["custom_llm_provider"] = given["custom_llm_provider"]
    response = await inspect.unwrap(load().responses)(**request, aresponses=True)
    return convert.transform_response(
        **common,
        raw_response=response,
        model_response=given["model_response"],
        logging_obj=logging_obj,
        request_data=request,
        encoding=given["encoding"],
    )


def _adapted(client: Any, arguments: dict[str, Any]) -> object:
    """`client` in the form that the route takes. Azure's chat completions insist on the SDK."""
    from litellm.llms.custom_httpx.http_handler import AsyncHTTPHandler
    from openai import AsyncAzureOpenAI

    if not arguments["model"].startswith("azure/") or _by_responses_api(arguments):
        return AsyncHTTPHandler(client=client)
    return AsyncAzureOpenAI(
        azure_endpoint=arguments["api_base"],
        api_key=arguments["api_key"],
        api_version=os.environ.get("AZURE_API_VERSION", load().AZURE_DEFAULT_API_VERSION),
        http_client=client,
        max_retries=0,
    )


def _by_responses_api(arguments: dict[str, Any]) -> bool:
    given = {key: arguments.get(key) for key in ("tools", "reasoning_effort", "api_base")}
    row, _ = load().main.responses_api_bridge_check(
        arguments["model"].removeprefix("azure/"), "azure", **given
    )
    return bool(row.get("mode") == "responses")
