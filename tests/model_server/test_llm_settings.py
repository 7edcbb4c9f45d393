import os
import subprocess
import sys

import pytest

from model_server.llm import LlmSettings
from whatmoved.errors import InvalidRequestError

KEY = "sk-test-0123456789abcdef"
URL = "http://127.0.0.1:8080/v1"


@pytest.fixture
def load(monkeypatch):
    for name in [name for name in os.environ if name.startswith("WHATMOVED_LLM_")]:
        monkeypatch.delenv(name)

    def load(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"WHATMOVED_LLM_{name}", value)
        return LlmSettings.load()

    return load


def test_openais_variables_configure_nothing(load, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", URL)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    settings = load(MODEL="")
    assert (settings.is_configured, settings.base_url, settings.api_key) == (False, None, None)


def test_an_address_and_a_model_are_enough(load):
    assert load(BASE_URL=URL, MODEL="small").is_configured


def test_the_key_is_trimmed_and_never_shown(load):
    settings = load(BASE_URL=URL, MODEL="small", API_KEY=f"{KEY}\n", TIMEOUT_S="2.5")
    assert (settings.api_key.get_secret_value(), settings.timeout_s) == (KEY, 2.5)
    assert KEY not in f"{settings!r} {settings} {settings.model_dump_json()}"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("BASE_URL", ""),
        ("BASE_URL", KEY),
        ("BASE_URL", "127.0.0.1:8080"),
        ("BASE_URL", f"http://me:{KEY}@127.0.0.1/v1"),
        ("BASE_URL", f"{URL}?key={KEY}"),
        ("BASE_URL", f"{URL}/chat/completions"),
        ("MODEL", ""),
        ("MODEL", " "),
        ("API_KEY", f"Bearer {KEY}"),
        ("API_KEY", f"{KEY}é"),
        ("TIMEOUT_S", "0"),
        ("TIMEOUT_S", "nan"),
        ("TIMEOUT_S", KEY),
    ],
)
def test_a_wrong_or_missing_setting_is_named_without_the_key(load, name, value):
    with pytest.raises(
        InvalidRequestError, match=f"WHATMOVED_LLM_{name} (is not valid|must be set)"
    ) as caught:
        load(**{"BASE_URL": URL, "MODEL": "small", "API_KEY": KEY, name: value})
    assert caught.value.code == "invalid_setting"
    assert KEY not in caught.value.message


def test_importing_the_engine_loads_neither_openai_nor_numba():
    program = "import sys, model_server.llm; sys.exit('openai' in sys.modules or 'numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
