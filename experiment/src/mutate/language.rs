//! What the operators need to know of each language, in the names of its tree-sitter grammar.

/// Each entry is a kind of node, or `parent.field` for whatever fills that field. `parent.` is a
/// child that fills no field.
pub(super) type Kinds = &'static [&'static str];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    Python,
    JavaScript,
    Rust,
    Go,
    C,
    Cpp,
    Java,
}

pub(super) struct Language {
    pub(super) family: Family,
    pub(super) grammar: fn() -> tree_sitter::Language,
    /// What is never changed: types, imports, patterns and the like.
    pub(super) closed: Kinds,
    pub(super) functions: Kinds,
    /// What holds a list of statements.
    pub(super) blocks: Kinds,
    /// The conditions of `if` statements.
    pub(super) decisions: Kinds,
    /// The conditions of loops.
    pub(super) loops: Kinds,
    /// The conditions of ternaries, guards and filters.
    pub(super) choices: Kinds,
    /// Statements that can be deleted.
    pub(super) deletable: Kinds,
    /// The values of assignments and declarations.
    pub(super) assigned: Kinds,
    pub(super) numbers: Kinds,
    /// How false and true are written.
    pub(super) booleans: [&'static str; 2],
    pub(super) not: &'static str,
}

impl Language {
    /// Whether a compiler refuses a value of the wrong type.
    pub(super) fn is_typed(&self) -> bool {
        !matches!(self.family, Family::Python | Family::JavaScript)
    }

    pub(super) fn is_c(&self) -> bool {
        matches!(self.family, Family::C | Family::Cpp)
    }
}

pub(super) fn of(path: &str) -> Option<&'static Language> {
    use crosstab_analysis::lang::Language as Name;
    let (stem, extension) = path.rsplit_once('.')?;
    let is_declarations = stem.ends_with(".d") && extension.ends_with("ts");
    Some(match Name::of(path).filter(|_| !is_declarations)? {
        Name::Python => &PYTHON,
        Name::JavaScript => &JAVASCRIPT,
        Name::TypeScript => &TYPESCRIPT,
        Name::Tsx => &TSX,
        Name::Rust => &RUST,
        Name::Go => &GO,
        Name::C => &C,
        Name::Cpp => &CPP,
        Name::Java => &JAVA,
        Name::Kotlin | Name::Other => return None,
    })
}

const PYTHON: Language = Language {
    family: Family::Python,
    grammar: || tree_sitter_python::LANGUAGE.into(),
    closed: &[
        "type",
        "type_alias_statement",
        "type_parameter",
        "decorator",
        "case_pattern",
        "format_specifier",
        "class_definition.superclasses",
    ],
    functions: &["function_definition", "lambda"],
    blocks: &["module", "block"],
    decisions: &["if_statement.condition", "elif_clause.condition"],
    loops: &["while_statement.condition"],
    // A ternary's condition fills no field, so `conditions.rs` goes by its position.
    choices: &["if_clause."],
    deletable: &[
        "expression_statement",
        "return_statement",
        "raise_statement",
        "assert_statement",
        "delete_statement",
        "break_statement",
        "continue_statement",
    ],
    assigned: &["assignment.right"],
    numbers: &["integer"],
    booleans: ["False", "True"],
    not: "not ",
};

const JAVASCRIPT: Language = Language {
    family: Family::JavaScript,
    grammar: || tree_sitter_javascript::LANGUAGE.into(),
    closed: &[
        "import_statement",
        "decorator",
        "class_heritage",
        "pair.key",
        "pair_pattern.key",
        "method_definition.name",
        "switch_case.value",
        "type_annotation",
        "type_arguments",
        "type_parameters",
        "literal_type",
        "type_alias_declaration",
        "interface_declaration",
        "ambient_declaration",
        "enum_declaration",
    ],
    functions: &[
        "function_declaration",
        "function_expression",
        "generator_function_declaration",
        "generator_function",
        "arrow_function",
        "method_definition",
    ],
    blocks: &["program", "statement_block", "class_body"],
    decisions: &["if_statement.condition"],
    loops: &["while_statement.condition", "do_statement.condition", "for_statement.condition"],
    choices: &["ternary_expression.condition"],
    deletable: &[
        "expression_statement",
        "return_statement",
        "throw_statement",
        "break_statement",
        "continue_statement",
    ],
    assigned: &["assignment_expression.right", "variable_declarator.value"],
    numbers: &["number"],
    booleans: ["false", "true"],
    not: "!",
};

const TYPESCRIPT: Language =
    Language { grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(), ..JAVASCRIPT };

const TSX: Language =
    Language { grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(), ..JAVASCRIPT };

const RUST: Language = Language {
    family: Family::Rust,
    grammar: || tree_sitter_rust::LANGUAGE.into(),
    closed: &[
        "attribute_item",
        "inner_attribute_item",
        "use_declaration",
        "macro_definition",
        "token_tree",
        "enum_item",
        "type_arguments",
        "type_parameters",
        "array_type",
        "array_expression.length",
        "field_expression.field",
        "field_initializer.field",
        "match_pattern.",
        "let_declaration.pattern",
        "let_condition.pattern",
        "for_expression.pattern",
    ],
    functions: &["function_item", "closure_expression"],
    blocks: &["source_file", "block", "declaration_list", "match_block"],
    decisions: &["if_expression.condition"],
    loops: &["while_expression.condition"],
    choices: &["match_pattern.condition", "let_chain."],
    deletable: &["expression_statement"],
    assigned: &["assignment_expression.right", "let_declaration.value"],
    numbers: &["integer_literal"],
    booleans: ["false", "true"],
    not: "!",
};

const GO: Language = Language {
    family: Family::Go,
    grammar: || tree_sitter_go::LANGUAGE.into(),
    closed: &["import_declaration", "type_declaration", "array_type", "keyed_element.key"],
    functions: &["function_declaration", "method_declaration", "func_literal"],
    blocks: &["source_file", "statement_list"],
    decisions: &["if_statement.condition"],
    loops: &["for_statement.", "for_clause.condition"],
    // The cases of a `switch` with no value are conditions too; `conditions.rs` finds them.
    choices: &[],
    deletable: &[
        "expression_statement",
        "assignment_statement",
        "inc_statement",
        "dec_statement",
        "send_statement",
        "defer_statement",
        "go_statement",
        "return_statement",
        "break_statement",
        "continue_statement",
    ],
    assigned: &["assignment_statement.right", "short_var_declaration.right", "var_spec.value"],
    numbers: &["int_literal"],
    booleans: ["false", "true"],
    not: "!",
};

const C: Language = Language {
    family: Family::C,
    grammar: || tree_sitter_c::LANGUAGE.into(),
    closed: &[
        "preproc_if.condition",
        "preproc_elif.condition",
        "type_descriptor",
        "type_definition",
        "enum_specifier",
        "bitfield_clause",
        "array_declarator.size",
        "subscript_designator",
        "case_statement.value",
        "sizeof_expression",
        "attribute_specifier",
        "attribute_declaration",
        "alignas_qualifier",
        "gnu_asm_expression",
        "template_argument_list",
        "template_parameter_list",
        "static_assert_declaration",
        "decltype",
        "noexcept",
        "requires_clause",
        "concept_definition",
        "parameter_list",
    ],
    functions: &["function_definition", "lambda_expression"],
    blocks: &[
        "translation_unit",
        "compound_statement",
        "declaration_list",
        "field_declaration_list",
    ],
    decisions: &["if_statement.condition"],
    loops: &["while_statement.condition", "do_statement.condition", "for_statement.condition"],
    choices: &["conditional_expression.condition"],
    deletable: &[
        "expression_statement",
        "return_statement",
        "throw_statement",
        "break_statement",
        "continue_statement",
        "goto_statement",
    ],
    assigned: &["assignment_expression.right", "init_declarator.value"],
    numbers: &["number_literal"],
    booleans: ["0", "1"],
    not: "!",
};

pub(super) static CPP: Language = Language {
    family: Family::Cpp,
    grammar: || tree_sitter_cpp::LANGUAGE.into(),
    booleans: ["false", "true"],
    ..C
};

const JAVA: Language = Language {
    family: Family::Java,
    grammar: || tree_sitter_java::LANGUAGE.into(),
    closed: &["annotation", "annotation_type_declaration", "module_declaration", "switch_label."],
    functions: &[
        "method_declaration",
        "constructor_declaration",
        "compact_constructor_declaration",
        "lambda_expression",
    ],
    blocks: &["program", "block", "constructor_body", "class_body", "enum_body"],
    decisions: &["if_statement.condition"],
    loops: &["while_statement.condition", "do_statement.condition", "for_statement.condition"],
    choices: &["ternary_expression.condition", "guard."],
    deletable: &[
        "expression_statement",
        "return_statement",
        "throw_statement",
        "break_statement",
        "continue_statement",
    ],
    assigned: &["assignment_expression.right", "variable_declarator.value"],
    numbers: &[
        "decimal_integer_literal",
        "hex_integer_literal",
        "binary_integer_literal",
        "octal_integer_literal",
    ],
    booleans: ["false", "true"],
    not: "!",
};
