"""What counts as a definition in each language, as tree-sitter queries. Every grammar is a package of its own."""

from typing import NamedTuple


class Grammar(NamedTuple):
    """`query` captures each definition as @function, @type or @scope, with its @name and any @owner.

    @parameters tells overloads apart. In C and C++, the name and parameters lie somewhere inside @declarator.
    """

    module: str
    query: str
    entry: str = "language"


_JS = """
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition name: [(property_identifier) (private_property_identifier)] @name) @function
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression)]) @function
(assignment_expression left: [(identifier) (member_expression)] @name
  right: [(arrow_function) (function_expression)]) @function
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression)]) @function
(variable_declarator name: (identifier) @name value: (object)) @scope
(pair key: (property_identifier) @name value: (object)) @scope
(class_declaration name: (_) @name) @type
"""
_TS = (
    _JS
    + """
(public_field_definition name: (property_identifier) @name value: [(arrow_function) (function_expression)]) @function
([(abstract_class_declaration name: (_) @name) (type_alias_declaration name: (_) @name)
  (enum_declaration name: (_) @name) (interface_declaration name: (_) @name)]) @type
(internal_module name: (identifier) @name) @scope
"""
)
_C = """
(function_definition declarator: (_) @declarator) @function
([(struct_specifier name: (_) @name body: (_)) (enum_specifier name: (_) @name body: (_))]) @type
"""
_PYTHON = Grammar("python", "(function_definition name: (_) @name) @function (class_definition name: (_) @name) @type")
_JAVASCRIPT = Grammar(
    "javascript",
    _JS + "(field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @function",
)
_GO = Grammar(
    "go",
    """
(function_declaration name: (_) @name) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: [(type_identifier) @owner
    (generic_type type: (_) @owner) (pointer_type [(type_identifier) @owner (generic_type type: (_) @owner)])]))
  name: (_) @name) @function
(type_spec name: (_) @name) @type
""",
)
_RUST = Grammar(
    "rust",
    """
(function_item name: (_) @name) @function
([(struct_item name: (_) @name) (enum_item name: (_) @name) (trait_item name: (_) @name)]) @type
(impl_item trait: (_)? @parameters type: (_) @name) @scope
(mod_item name: (_) @name) @scope
""",
)
_JAVA = Grammar(
    "java",
    """
(method_declaration name: (_) @name parameters: (_) @parameters) @function
(constructor_declaration name: (_) @name parameters: (_) @parameters) @function
([(class_declaration name: (_) @name) (interface_declaration name: (_) @name) (enum_declaration name: (_) @name)
  (record_declaration name: (_) @name)]) @type
""",
)
_RUBY = Grammar(
    "ruby",
    """
(method name: (_) @name) @function
(singleton_method object: (_) @owner name: (_) @name) @function
([(class name: (_) @name) (module name: (_) @name)]) @scope
""",
)
_CPP = Grammar(
    "cpp", _C + "(class_specifier name: (_) @name body: (_)) @type (namespace_definition name: (_) @name) @scope"
)
BY_EXTENSION = {
    **dict.fromkeys(("py", "pyi"), _PYTHON),
    **dict.fromkeys(("js", "jsx", "mjs", "cjs"), _JAVASCRIPT),
    **dict.fromkeys(("ts", "mts", "cts"), Grammar("typescript", _TS, "language_typescript")),
    "tsx": Grammar("typescript", _TS, "language_tsx"),
    "go": _GO,
    "rs": _RUST,
    "java": _JAVA,
    **dict.fromkeys(("rb", "rake"), _RUBY),
    "c": Grammar("c", _C),
    **dict.fromkeys(("h", "cc", "cpp", "cxx", "hh", "hpp", "hxx"), _CPP),
}
