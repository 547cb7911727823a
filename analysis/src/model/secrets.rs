//! Masks the secrets among recorded values and in failures' messages.

use std::collections::BTreeSet;

use super::Dataset;
use super::values::{Binding, Call, End, Value};

/// What stands in a secret's place.
pub const MASK: &str = "<masked>";

/// A name that has one of these, without its punctuation, marks a secret.
const MARKS: [&str; 16] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "credential",
    "authorization",
    "apikey",
    "accesskey",
    "privatekey",
    "signingkey",
    "encryptionkey",
    "apitoken",
    "authtoken",
    "accesstoken",
    "refreshtoken",
    "sessionid",
];
/// So does a name that ends with one of these words, if it holds a long string without spaces.
/// A parser's `token` and a map's `key` are no secrets.
const LAST_WORDS: [&str; 8] = ["token", "pwd", "pass", "pw", "auth", "cookie", "jwt", "dsn"];
/// How the keys of well-known services start.
const PREFIXES: [&str; 18] = [
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "AKIA",
    "ASIA",
    "AIza",
    "eyJ",
    "npm_",
    "pypi-",
];
/// A shorter secret could be part of any text, so only a value that equals it is masked.
const DISTINCT: usize = 8;

fn letters(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase()
}

/// The last word of `api_token`, `apiToken` and `'X-Api-Token'`.
fn last_word(name: &str) -> String {
    let word = name.rsplit(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty());
    let word = word.unwrap_or_default();
    let is_camel = word.contains(char::is_lowercase);
    word[word.rfind(char::is_uppercase).filter(|_| is_camel).unwrap_or(0)..].to_lowercase()
}

/// A string's text between its quotes, without any mark of a cut.
pub(super) fn content(text: &str) -> Option<&str> {
    let (start, end) = (text.find(['\'', '"', '`'])?, text.rfind(['\'', '"', '`'])?);
    let inside = if start < end { &text[start + 1..end] } else { &text[start + 1..] };
    Some(inside.trim_end_matches('…'))
}

fn is_marked(name: &str) -> bool {
    let letters = letters(name);
    MARKS.iter().any(|mark| letters.contains(mark))
}

fn is_secret_name(name: &str, value: &Value) -> bool {
    let text = if let Value::Text(text) = value { content(text) } else { None };
    let is_opaque = text.is_some_and(|text| text.len() >= DISTINCT && !text.contains(' '));
    let last = last_word(name);
    // Most keys are those of maps.
    let is_random = |text: &str| {
        let is_coded = text.chars().all(|c| c.is_ascii_alphanumeric() || "+/=-_".contains(c));
        is_coded && text.len() >= 20 && text.contains(|c: char| c.is_ascii_digit())
    };
    let is_key = last == "key" && text.is_some_and(is_random);
    is_marked(name) || is_opaque && (is_key || LAST_WORDS.contains(&&*last))
}

fn has_secret_content(text: &str) -> bool {
    let is_key = |word: &str| word.len() >= 16 && PREFIXES.iter().any(|it| word.starts_with(it));
    let has_login = |rest: &str| {
        let authority = rest.split(['/', ' ']).next().unwrap_or_default();
        // A pattern or a template for such addresses has brackets.
        let is_login = |user: &str| user.contains(':') && !user.contains(['(', '[', '{']);
        authority.split_once('@').is_some_and(|(user, _)| is_login(user))
    };
    let is_setting = |word: &str| {
        word.split_once('=').is_some_and(|(name, to)| {
            to.len() >= 4 && (is_marked(name) || last_word(name) == "token")
        })
    };
    text.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).any(is_key)
        || text.contains("PRIVATE KEY-----")
        || text.split("Bearer ").skip(1).any(|rest| rest.len() > DISTINCT)
        || text.split("://").skip(1).any(has_login)
        || text.split([' ', '&', '?', ';']).any(is_setting)
}

/// The texts that are known to be secret.
#[derive(Default)]
struct Secrets(BTreeSet<String>);

impl Secrets {
    fn learn(&mut self, name: &str, value: &Value, is_secret: bool) {
        let is_secret = is_secret || is_secret_name(name, value);
        match value {
            Value::Text(text) if is_secret => {
                self.0.extend(content(text).filter(|it| it.len() >= 4).map(String::from));
            }
            Value::Text(_) => {}
            Value::Parts(parts) => {
                parts.items.iter().for_each(|it| self.learn(&it.name, &it.value, is_secret));
            }
        }
    }

    /// Whether the text has a secret, in any case of letters, or is a piece of one.
    fn are_in(&self, text: &str) -> bool {
        let (lower, own) = (text.to_lowercase(), content(text).unwrap_or(text));
        let holds = |secret: &String| {
            let start = String::from_iter(secret.chars().take(2 * DISTINCT)).to_lowercase();
            secret == own
                || secret.len() >= DISTINCT && lower.contains(&start)
                || own.len() >= DISTINCT && secret.contains(own)
        };
        has_secret_content(text) || self.0.iter().any(holds)
    }

    fn mask(&self, name: &str, value: &mut Value, is_secret: bool) {
        let is_secret = is_secret || is_secret_name(name, value);
        match value {
            Value::Text(text) => {
                // That a password is missing or empty is no secret, and may be the fault.
                let is_blank = content(text) == Some("")
                    || "None null nil undefined nullptr True False true false"
                        .split(' ')
                        .any(|word| word == text);
                if is_secret && !is_blank || self.are_in(text) {
                    *text = MASK.into();
                }
            }
            Value::Parts(parts) => {
                // A header or a variable may be a pair, as in `('password', 'x')`.
                let is_pair = matches!(&parts.items[..], [first, _] if matches!(&first.value,
                    Value::Text(key) if key.len() < 40 && !key.contains(' ') && is_marked(key)));
                for (at, item) in parts.items.iter_mut().enumerate() {
                    self.mask(&item.name, &mut item.value, is_secret || is_pair && at == 1);
                    if self.are_in(&item.name) {
                        item.name = MASK.into();
                    }
                }
            }
        }
    }
}

/// The names in a text such as `user='ann', want={Code:7}`, each with the value that follows it.
fn named_in(text: &str) -> impl Iterator<Item = (&str, Value)> {
    text.match_indices(['=', ':']).map(|(at, _)| {
        let name = text[..at].rsplit([' ', ',', '{', '(', '[', '=']).next().unwrap_or_default();
        let rest = text[at + 1..].trim_start();
        let end = match rest.chars().next() {
            Some(quote @ ('\'' | '"' | '`')) => rest[1..].find(quote).map(|at| at + 2),
            _ => None,
        };
        let end = end.or_else(|| rest.find([' ', ',']));
        (name, Value::Text(rest[..end.unwrap_or(rest.len())].into()))
    })
}

/// Every value of a call. A result has its function's name, as that of `get_password` is one.
pub(super) fn values_of<'c>(
    call: &'c mut Call,
    function: &'c str,
) -> impl Iterator<Item = (&'c str, &'c mut Value)> {
    let steps = call.steps.iter_mut().flat_map(|it| it.before.iter_mut().chain(&mut it.changed));
    let bindings = call.arguments.iter_mut().chain(&mut call.outer).chain(steps);
    let end = call.end.iter_mut().map(move |end| match end {
        End::Returned(value) => (if is_string(value) { function } else { "" }, value),
        End::Raised(value) => ("", value),
    });
    bindings.map(|Binding { name, value }| (&**name, value)).chain(end)
}

fn is_string(value: &Value) -> bool {
    matches!(value, Value::Text(text) if content(text).is_some())
}

impl Dataset {
    /// Masks each value whose name or content marks a secret, or that holds what such a value or
    /// such a variable of the `environment` does. Messages and warnings lose the same texts, and
    /// a looped case that has a secret among its variables loses them all.
    #[doc(hidden)]
    pub fn mask_secrets(&mut self, environment: impl Iterator<Item = (String, String)>) {
        let mut secrets = Secrets::default();
        for (name, text) in environment.filter(|(name, _)| !["PWD", "OLDPWD"].contains(&&**name)) {
            let last = last_word(&name);
            let is_named = is_marked(&name) || last == "key" || LAST_WORDS.contains(&&*last);
            let is_plain = ["true", "false"].contains(&&*text) || text.starts_with('/');
            if text.len() >= 4 && (is_named && !is_plain || has_secret_content(&text)) {
                secrets.0.insert(text);
            }
        }
        for case in self.tests.iter().flat_map(|test| &test.cases) {
            let named = named_in(case.round_and_variables().1);
            named.for_each(|(name, value)| secrets.learn(name, &value, false));
        }
        for is_known in [false, true] {
            for recording in self.tests.iter_mut().flat_map(|test| &mut test.recordings) {
                let function = &*recording.function;
                let values = recording.calls.iter_mut().flat_map(|it| values_of(it, function));
                values.for_each(|(name, value)| match is_known {
                    false => secrets.learn(name, value, false),
                    true => secrets.mask(name, value, false),
                });
            }
        }
        for case in self.tests.iter_mut().flat_map(|test| &mut test.cases) {
            let (round, variables) = case.round_and_variables();
            let is_secret = |(name, value): (&str, Value)| {
                let mut masked = value.clone();
                secrets.mask(name, &mut masked, false);
                masked != value
            };
            // These `=` are not those of a setting within a text.
            if secrets.are_in(&variables.replace('=', " ")) || named_in(variables).any(is_secret) {
                case.name = format!("{round}: {MASK}");
            }
        }
        // The longest go first, since one may hold another.
        let mut distinct = Vec::from_iter(secrets.0.iter().filter(|it| it.len() >= DISTINCT));
        distinct.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        let said = self.tests.iter_mut().flat_map(|test| [&mut test.message, &mut test.stack]);
        for text in
            said.chain(self.warnings.iter_mut().flat_map(|it| [&mut it.cause, &mut it.cure]))
        {
            for secret in &distinct {
                if text.contains(*secret) {
                    *text = text.replace(*secret, MASK);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::{Hits, LoopedCase, Test};

    /// The arguments after masking, where the environment has one secret.
    fn masked(arguments: serde_json::Value) -> String {
        let recording = json!({"calls": [{"arguments": arguments}]});
        let recordings = vec![serde_json::from_value(recording).unwrap()];
        let mut data = Dataset::default();
        data.tests.push(Test { recordings, ..Test::default() });
        let environment =
            [("NPM_TOKEN", "s3cr3t-of-npm"), ("PWD", "plain folder"), ("USER", "someone1")];
        data.mask_secrets(environment.into_iter().map(|(name, to)| (name.into(), to.into())));
        serde_json::to_string(&data.tests[0].recordings).unwrap()
    }

    #[test]
    fn names_contents_and_the_environment_mark_secrets() {
        for (name, value) in [
            ("password", "1234"),
            ("dbPassword", "'x1'"),
            ("'X-Api-Key'", "'abc'"),
            ("token", "'a8f3k2m9q'"),
            ("stripe_key", "'0123456789abcdefghij'"),
            ("url", "'postgres://ann:pw@db/shop'"),
            ("url", "'/login?user=a&password=hunter2'"),
            ("header", "'Bearer abcdefghijk'"),
            ("text", "'use ghp_0123456789abcdefgh'"),
            ("text", "'auth: S3CR3T-OF-NPM!'"),
            ("piece", "'cr3t-of-np'"),
        ] {
            let text = masked(json!([[name, value]]));
            assert!(text.contains(MASK) && !text.contains(value), "{name}: {text}");
        }
        let nested = json!({"open": "{", "items": [["'user'", "'ann'"]], "close": "}"});
        assert!(!masked(json!([["credentials", nested]])).contains("ann"));
    }

    #[test]
    fn a_looped_case_with_a_secret_loses_its_variables() {
        for (variables, is_secret) in [
            ("user='ann', password='x1'", true),
            ("c={User:\"ann\" Password:1234}", true),
            ("row={'api_key': 'abc'}", true),
            ("token='a8f3k2m9q'", true),
            ("text='auth: s3cr3t-of-npm'", true),
            ("token='if', want={Kind:3}", false),
            ("text='é: ', password=None", false),
        ] {
            let name = format!("round 2: {variables}");
            let case =
                LoopedCase { name: name.clone(), failed: true, rounds: 1, hits: Hits::default() };
            let mut data = Dataset::default();
            data.tests.push(Test { cases: vec![case], ..Test::default() });
            data.mask_secrets([("NPM_TOKEN".into(), "s3cr3t-of-npm".into())].into_iter());
            let expected = if is_secret { "round 2: <masked>" } else { &name };
            assert_eq!(data.tests[0].cases[0].name, expected);
        }
    }

    #[test]
    fn ordinary_values_stay() {
        for (name, value) in [
            ("token", "'if'"),
            ("tokens", "'abcdefghijk'"),
            ("key", "'abcdefghijklmnopqrstuvwxyz'"),
            ("child_key", "'http://example.com/v1:child'"),
            ("regex", "'://([^:]+:[^@]*)?@'"),
            ("password", "None"),
            ("password", "''"),
            ("author", "'someone1'"),
            ("folder", "'plain folder'"),
            ("url", "'https://example.org:80/a@b'"),
        ] {
            assert!(!masked(json!([[name, value]])).contains(MASK), "{name}: {value}");
        }
    }
}
