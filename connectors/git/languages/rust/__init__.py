"""Rust, within one crate. Nothing is known inside a macro's arguments, or inside an inline module."""

from connectors.git.languages.interface import Language
from connectors.git.languages.rust import declarations, mentions, modules

# Those of the prelude and the primitive types that crates also define or import.
_USUAL = """
AsMut AsRef Box Clone Default Err From FromIterator Future Into IntoIterator Iterator None Ok Option Result Some String
ToOwned ToString TryFrom TryInto Vec align_of alloc core drop size_of std
bool char f32 f64 i8 i16 i32 i64 i128 isize str u8 u16 u32 u64 u128 usize
"""
_GLOBALS = frozenset(_USUAL.split())

LANGUAGE = Language(
    "rust",
    declarations.declarations,
    mentions.WORDS,
    mentions.mentions,
    frozenset(("function_item", "impl_item", "trait_item")),
    mentions.scope_of,
    mentions.value_of,
    modules.find,
    modules.successor,
    is_global=lambda outline, name: name in _GLOBALS,
)
