"""What an import or a kind of file says about the subject of an edit."""

import re

from streams.rules.likeness.words import plain_words, stems, word_set

STANDARD = word_set(
    """
    abc algorithm alloc argparse array assert ast asyncio atexit base64 bisect bits bufio buffer builtins bytes cassert
    childprocess chrono cmath cmp collections concurrent configparser container context contextlib copy core crate
    crypto cstddef cstdint cstdio cstdlib cstring ctype dataclasses date datetime decimal embed encoding enum errno
    errors events fcntl filesystem fileutils flag fmt foundation fs fstream functional functools future glob hash
    hashlib heapq http https importlib inspect io iomanip iostream itertools java javax json kotlin limits list log
    logger logging map maps math memory mutex net node numeric operator optional os path pathlib pickle platform pprint
    process pthread queue random re reflect regexp runtime scala secrets self set shutil signal slices socket sort
    sstream statistics std stdarg stdbool stddef stdexcept stdint stdio stdlib strconv stream string strings struct
    subprocess super sync sys syscall system tempfile testing textwrap thread threading time traceback tuple types
    typing unicode unistd unittest unorderedmap unsafe url urllib util utility uuid vector warnings weakref
    """
)

FRAMEWORKS = word_set(
    """
    actix actixweb activerecord activesupport android androidx angular anyhow aspnetcore axios boost chai classnames
    clsx django dom dotenv ember express fastapi fastify flask flutter gin guava hono jakarta jest jquery junit koa
    laravel lodash lombok microsoft minitest mocha nest nestjs next nextjs numpy nuxt pandas preact proptypes pytest qt
    rails react reactdom reactnative requests rspec rubyonrails sinatra slf4j solid spring springboot springframework
    svelte sveltekit swiftui symfony testify thiserror uikit underscore vitest vue vuejs
    """
)
"""Imported by much of any project that uses them, so reading about one says nothing about which file."""

PLATFORMS = stems("apple aws azure cloudflare gcp git github google linux microsoft sql")
"""So many subjects that the name alone is too little."""

_KNOWN_AS = {
    "amqplib": "rabbitmq",
    "asyncpg": "postgres",
    "boto3": "aws",
    "botocore": "aws",
    "bs4": "beautifulsoup",
    "curl": "libcurl",
    "cv2": "opencv",
    "elasticsearch": "elastic",
    "genai": "gemini",
    "generativeai": "gemini",
    "ioredis": "redis",
    "jedis": "redis",
    "jsonwebtoken": "jwt",
    "mongoose": "mongodb",
    "octokit": "github",
    "pika": "rabbitmq",
    "pil": "pillow",
    "psycopg": "postgres",
    "psycopg2": "postgres",
    "pymongo": "mongodb",
    "sarama": "kafka",
    "sklearn": "scikit",
    "three": "threejs",
    "torch": "pytorch",
    "transformers": "huggingface",
}

_KINDS = {
    r"\.tf(vars)?$": "terraform",
    r"\.proto$": "protobuf grpc",
    r"\.(graphql|gql)$": "graphql",
    r"\.prisma$": "prisma",
    r"\.sol$": "solidity",
    r"\.(glsl|frag|vert|wgsl|hlsl)$": "shader",
    r"\.nix$": "nix",
    r"\.gradle(\.kts)?$": "gradle",
    r"\.(bazel|bzl)$": "bazel",
    r"(^|/)cmakelists\.txt$|\.cmake$": "cmake",
    r"(^|/)pom\.xml$": "maven",
    r"(^|/)(docker|container)file": "docker",
    r"(^|/)compose\.ya?ml$": "docker compose",
    r"(^|/)jenkinsfile$": "jenkins",
    r"(^|/)caddyfile$": "caddy",
    r"(^|/)\.github/workflows/": "github actions",
    r"(^|/)charts/.*\.(ya?ml|tpl)$|(^|/)chart\.yaml$": "helm",
    r"(^|/)(deployment|ingress|statefulset|kustomization|hpa)\.ya?ml$": "kubernetes",
    r"(^|/)playbooks?[/.]": "ansible",
    r"\.(service|timer)$": "systemd",
}
_KIND = re.compile("|".join(f"(?P<k{number}>{pattern})" for number, pattern in enumerate(_KINDS)))
_HOSTED = re.compile(r"^(?:(?:github|gitlab|bitbucket)\.\w+/[^/]+|[a-z0-9.-]+\.(?:com|org|in|dev|net|io))/")
# `pymodbus`, `libssh` and `kafkajs` are named for what they bind.
_BINDING = re.compile(r"^(?:py|aio|lib)(?=.{3})|(?<=...)(?:js|py|lib|rb)$")
_REVERSED_DOMAIN = re.compile(r"^(?:com|org|io|net|dev)\.")


def kind_of_file(path: str) -> str:
    """The tool that a file belongs to, where its name says so only by convention."""
    match = _KIND.search(path.lower())
    return list(_KINDS.values())[int(match.lastgroup[1:])] if match and match.lastgroup else ""


def split_import(name: str) -> tuple[list[str], list[str]]:
    """The names that a library goes by, and the words for the part of it that is imported."""
    name = name.replace("socket.io", "socketio")
    local = name.startswith((".", "@/", "~/", "node:"))
    rest = _REVERSED_DOMAIN.sub("", _HOSTED.sub("", name))
    parts = [found for part in re.split(r"[./:\\]+", rest) if (found := plain_words(part))]
    if not parts:
        return [], []
    head = "".join(parts[0])
    if local or head in STANDARD or head in FRAMEWORKS:
        return [], [word for part in parts[1:][-1:] for word in part]
    # `@tanstack/react-query` and `com.fasterxml.jackson` name a maker first.
    depth = 2 if name.startswith("@") or _REVERSED_DOMAIN.match(name) or head in ("google", "azure", "aws") else 1
    names = [word for part in parts[:depth] for word in part]
    others = [_KNOWN_AS.get(word) or _BINDING.sub("", word) for word in names]
    return list(dict.fromkeys(names + others)), [word for part in parts[depth:] for word in part]
