//! One test as CTest lists it: the "Show as JSON Object Model" of the ctest(1) manual.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use crate::model::Names;
use crate::runners::c::assigned;

#[derive(Deserialize)]
pub(super) struct Listing {
    pub(super) tests: Vec<Case>,
}

#[derive(Deserialize)]
pub(super) struct Case {
    pub(super) name: String,
    /// Its name, numbered if an earlier test has the same.
    #[serde(skip)]
    pub(super) shown: String,
    /// The variables that CTest's launcher sets.
    #[serde(skip)]
    inherited: Vec<(String, String)>,
    /// Empty if the program is not built.
    #[serde(default)]
    pub(super) command: Vec<String>,
    #[serde(default)]
    properties: Vec<Property>,
}

#[derive(Deserialize)]
struct Property {
    name: String,
    value: Value,
}

impl Case {
    /// `head` is the command up to `ctest`.
    pub(super) fn placed(self, names: &mut Names, head: &[String]) -> Self {
        let inherited = assigned(head).map(|(name, value)| (name.into(), value.into())).collect();
        Self { shown: names.unique(self.name.clone()), inherited, ..self }
    }

    fn get(&self, name: &str) -> &Value {
        let found = self.properties.iter().find(|property| property.name == name);
        found.map_or(&Value::Null, |property| &property.value)
    }

    pub(super) fn is(&self, name: &str) -> bool {
        self.get(name) == true
    }

    pub(super) fn list(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.get(name).as_array().into_iter().flatten().filter_map(Value::as_str)
    }

    pub(super) fn program(&self) -> &Path {
        self.command.first().map_or("", String::as_str).as_ref()
    }

    pub(super) fn timeout(&self) -> Option<Duration> {
        let limit = Duration::try_from_secs_f64(self.get("TIMEOUT").as_f64()?).ok();
        limit.filter(|limit| !limit.is_zero())
    }

    /// Its program as CTest starts it, with its folder and variables but no arguments.
    pub(super) fn start(&self) -> Command {
        let mut test = Command::new(self.program());
        if let Some(folder) = self.get("WORKING_DIRECTORY").as_str() {
            test.current_dir(folder);
        }
        let inherited = self.inherited.iter().map(|(name, value)| (&**name, &**value));
        let own = self.list("ENVIRONMENT").filter_map(|entry| entry.split_once('='));
        let set: BTreeMap<&str, &str> = inherited.chain(own).collect();
        test.envs(&set);
        let original = |name: &str| {
            set.get(name).map(|&value| value.to_owned()).or_else(|| std::env::var(name).ok())
        };
        let mut changed: BTreeMap<&str, Option<String>> = BTreeMap::new();
        for entry in self.list("ENVIRONMENT_MODIFICATION") {
            let (name, change) = entry.split_once('=').unwrap_or((entry, ""));
            let (operation, value) = change.split_once(':').unwrap_or((change, ""));
            let old = changed.remove(name).unwrap_or_else(|| original(name)).unwrap_or_default();
            let separator = match operation {
                _ if old.is_empty() || operation.starts_with("string") => "",
                _ if operation.starts_with("cmake") || cfg!(windows) => ";",
                _ => ":",
            };
            let new = match operation.rsplit('_').next() {
                Some("unset") => None,
                Some("set") => Some(value.to_owned()),
                Some("append") => Some(format!("{old}{separator}{value}")),
                Some("prepend") => Some(format!("{value}{separator}{old}")),
                // This is `reset`. CTest itself fails a test that has an unknown operation.
                _ => original(name),
            };
            changed.insert(name, new);
        }
        for (name, value) in changed {
            match value {
                Some(value) => test.env(name, value),
                None => test.env_remove(name),
            };
        }
        test
    }
}
