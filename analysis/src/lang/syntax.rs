//! The table of languages.

use std::sync::LazyLock;

use foldhash::HashSet;

/// A language that a test runner or the mutator tells apart from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants name themselves")]
pub enum Language {
    C,
    Cpp,
    Go,
    Java,
    JavaScript,
    Kotlin,
    Python,
    Rust,
    Tsx,
    TypeScript,
    /// Source code in any other language of the table.
    Other,
}

impl Language {
    /// The language of a source file, by its extension.
    pub fn of(path: &str) -> Option<Self> {
        look_up(path).map(|(language, _)| language)
    }
}

/// What ends a statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    /// A semicolon, so line breaks are mere white space.
    Semicolons,
    /// A line break may.
    Lines,
    /// A line break does, and indentation makes blocks.
    Indentation,
}

/// One way to write a string.
#[derive(Clone, Copy, Debug)]
pub(super) struct Quote {
    pub(super) open: &'static str,
    pub(super) close: &'static str,
    pub(super) spans_lines: bool,
    pub(super) escapes: bool,
}

const fn short(mark: &'static str) -> Quote {
    Quote { open: mark, close: mark, spans_lines: false, escapes: true }
}

const fn long(mark: &'static str) -> Quote {
    Quote { spans_lines: true, ..short(mark) }
}

const fn raw(open: &'static str, close: &'static str) -> Quote {
    Quote { open, close, spans_lines: true, escapes: false }
}

/// A family of languages whose files may depend on each other.
#[derive(Debug)]
pub(super) struct Syntax {
    /// The first extension names the family.
    extensions: &'static [(Language, &'static [&'static str])],
    pub(super) layout: Layout,
    /// `#` if true, and otherwise `//` and `/* */`.
    pub(super) hash_comments: bool,
    /// Longer openings come first.
    pub(super) quotes: &'static [Quote],
    /// Whether `/.../` can be a regular expression.
    pub(super) regexes: bool,
    /// Whether `'` starts a string only around one character, as it also marks lifetimes.
    pub(super) lifetimes: bool,
    /// Whether a function's first line runs when the function is defined.
    is_script: bool,
    /// Separated by spaces.
    keywords: &'static str,
}

const C_KEYWORDS: &str = "auto bool boolean break case catch char class const continue default do \
    double else enum extends extern false final finally float for goto if implements import int \
    interface long namespace new null nullptr package private protected public return short sizeof \
    static struct switch template this throw throws true try typedef union unsigned void volatile \
    while";

const C: Syntax = Syntax {
    extensions: &[
        (Language::C, &["c", "h"]),
        (
            Language::Cpp,
            &["cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "h++", "ipp", "inl", "tpp"],
        ),
        (Language::Other, &["inc", "ino", "m", "mm"]),
    ],
    layout: Layout::Semicolons,
    hash_comments: false,
    quotes: &[raw("R\"(", ")\""), short("\""), short("'")],
    regexes: false,
    lifetimes: false,
    is_script: false,
    keywords: C_KEYWORDS,
};

static FAMILIES: [Syntax; 10] = [
    C,
    Syntax {
        extensions: &[(Language::Rust, &["rs"])],
        quotes: &[
            raw("r##\"", "\"##"),
            raw("r#\"", "\"#"),
            raw("r\"", "\""),
            long("\""),
            short("'"),
        ],
        lifetimes: true,
        keywords: "as async await break const continue dyn else enum extern false fn for if impl \
            in let loop match mod move mut pub ref return self static struct trait true type \
            unsafe use where while",
        ..C
    },
    Syntax {
        extensions: &[(Language::Java, &["java"]), (Language::Other, &["cs"])],
        quotes: &[long("\"\"\""), short("\""), short("'")],
        ..C
    },
    Syntax {
        extensions: &[
            (Language::Kotlin, &["kt"]),
            (Language::Other, &["kts", "scala", "groovy", "swift", "dart"]),
        ],
        layout: Layout::Lines,
        quotes: &[long("\"\"\""), short("\""), short("'")],
        ..C
    },
    Syntax {
        extensions: &[(Language::Go, &["go"])],
        layout: Layout::Lines,
        quotes: &[raw("`", "`"), short("\""), short("'")],
        keywords: "break case chan const continue default defer else false for func go goto if \
            import interface map nil package range return select struct switch true type var",
        ..C
    },
    Syntax {
        extensions: &[
            (Language::JavaScript, &["js", "mjs", "cjs", "jsx"]),
            (Language::TypeScript, &["ts", "mts", "cts"]),
            (Language::Tsx, &["tsx"]),
            (Language::Other, &["vue", "svelte"]),
        ],
        layout: Layout::Lines,
        quotes: &[long("`"), short("\""), short("'")],
        is_script: true,
        keywords: "async await break case catch class const continue default delete do else \
            export extends false finally for from function if import in instanceof interface let \
            new null of return static switch this throw true try typeof undefined var while yield",
        regexes: true,
        ..C
    },
    Syntax { extensions: &[(Language::Other, &["php"])], quotes: &[long("\""), long("'")], ..C },
    Syntax {
        extensions: &[(Language::Python, &["py"]), (Language::Other, &["pyw", "pyi", "pyx"])],
        layout: Layout::Indentation,
        hash_comments: true,
        quotes: &[long("\"\"\""), long("'''"), short("\""), short("'")],
        is_script: true,
        keywords: "False None True and as assert async await break class continue def del elif \
            else except finally for from global if import in is lambda nonlocal not or pass raise \
            return try while with yield",
        ..C
    },
    Syntax {
        extensions: &[(Language::Other, &["rb"])],
        layout: Layout::Lines,
        hash_comments: true,
        quotes: &[short("\""), short("'")],
        regexes: true,
        is_script: true,
        keywords: "and begin break case class def do else elsif end ensure false for if in module \
            next nil not or raise rescue return self true unless until when while yield",
        ..C
    },
    Syntax {
        extensions: &[(Language::Other, &["sh"])],
        layout: Layout::Lines,
        hash_comments: true,
        quotes: &[short("\""), short("'")],
        keywords: "break case continue do done elif else esac fi for if in return then while",
        ..C
    },
];

fn extension(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.rsplit_once('.').map_or("", |(_, extension)| extension)
}

fn look_up(path: &str) -> Option<(Language, &'static Syntax)> {
    let extension = extension(path).to_ascii_lowercase();
    FAMILIES.iter().find_map(|family| {
        let row = family.extensions.iter().find(|(_, all)| all.contains(&extension.as_str()))?;
        Some((row.0, family))
    })
}

impl Syntax {
    pub(super) fn of(path: &str) -> Option<&'static Self> {
        look_up(path).map(|(_, syntax)| syntax)
    }

    fn name(&self) -> &'static str {
        self.extensions[0].1[0]
    }

    pub(super) fn is_keyword(&self, word: &str) -> bool {
        static ALL: LazyLock<HashSet<(&str, &str)>> = LazyLock::new(|| {
            let of = |family: &'static Syntax| {
                family.keywords.split(' ').map(|word| (family.name(), word))
            };
            FAMILIES.iter().flat_map(of).collect()
        });
        ALL.contains(&(self.name(), word))
    }
}

/// A name that files of one family of languages share, such as `c` for `.c` and `.h`.
pub(crate) fn family(path: &str) -> &str {
    Syntax::of(path).map_or_else(|| extension(path), |syntax| syntax.name())
}

/// Whether the file is source code in a known language.
pub fn is_source(path: &str) -> bool {
    Syntax::of(path).is_some()
}

/// Whether a function's first line runs when the function is defined, which is not running it.
pub(crate) fn is_script(path: &str) -> bool {
    Syntax::of(path).is_some_and(|syntax| syntax.is_script)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_extension_gives_a_language_and_a_family() {
        assert_eq!((Language::of("a/b.hpp"), family("a/b.hpp")), (Some(Language::Cpp), "c"));
        assert_eq!(Language::of("a.py/notes"), None);
        for component in ["Calc.vue", "Calc.svelte"] {
            assert!(is_source(component));
            assert_eq!(family(component), "js");
        }
    }
}
