import pytest

from projections.views.file_nodes import is_real_file


@pytest.mark.parametrize(
    "path",
    [
        "src/app.py",
        "Makefile",
        ".gitignore",
        "docs/read me.md",
        "日本語.txt",
        "src/template.py",
        "src/temp.c",
        "$slug.tsx",
        "app/[id]/$slug.tsx",
    ],
)
def test_a_real_path_is_a_file(path):
    assert is_real_file(path)


@pytest.mark.parametrize(
    "text",
    [
        "https://example.com/a.py",
        "API_KEY=abc",
        "Untitled-1",
        "a/scratch.py",
        "x.py.orig",
        "---",
        "a/",
        "../a",
        "node_modules/a.js",
    ],
)
def test_noise_is_not(text):
    assert not is_real_file(text)
