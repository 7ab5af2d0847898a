from tools.generate import generated_files


def test_openapi_and_sdk_types_follow_the_contracts():
    for path, text in generated_files().items():
        assert path.read_text(encoding="utf-8") == text, f"{path.name} is stale: run make generate"
