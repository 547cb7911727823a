//! The view, as the URL's fragment holds it.

use crosstab_analysis::evaluate::{Denominator, Ties};
use crosstab_session::Job;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Everything that Back takes back. An empty text means the default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Route {
    /// None on the first page.
    pub tab: Option<Job>,
    /// The built-in sample that this tab shows.
    pub sample: String,
    /// The case of the study that Locate shows in place of its own files, or the pair that Compare shows.
    pub case: String,
    pub method: String,
    pub by: String,
    /// The name of the selected element.
    pub at: String,
    pub search: String,
    pub path: String,
    /// The id of one of the separate faults.
    pub fault: String,
    pub pane: Pane,
    pub only_changed: bool,
    pub keep_test_code: bool,
    pub stack_frames: bool,
    /// The methods that Evaluate plots, with commas between.
    pub methods: String,
    /// The method that Evaluate sets the others against.
    pub against: String,
    /// What Evaluate's list of cases is searched for, and sorted by.
    pub cases: String,
    pub order: String,
    /// Whether Locate ranks as Evaluate measures.
    pub as_measured: bool,
    pub ties: Ties,
    pub denominator: Denominator,
    pub drop_spurious: bool,
    pub sample_tests: bool,
    /// The test that Compare has selected, or whose values Locate shows.
    pub test: String,
    /// The number of that test's call.
    pub call: String,
}

/// What the widest column shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Pane {
    #[default]
    Source,
    Map,
    Matrix,
    Measures,
}

impl Route {
    /// Reads a fragment. Whatever it does not understand keeps its default, so that a link from
    /// another version still opens.
    pub(crate) fn parse(fragment: &str) -> Self {
        let mut route = Self::default();
        for (key, text) in form_urlencoded::parse(fragment.trim_start_matches('#').as_bytes()) {
            let mut fields = route.fields();
            let value = match fields.get(&*key) {
                Some(Value::Bool(_)) => Value::Bool(text == "true"),
                _ => Value::String(text.into_owned()),
            };
            fields.insert(key.into_owned(), value);
            route = serde_json::from_value(fields.into()).unwrap_or(route);
        }
        route
    }

    /// The same files, with every choice at its default.
    pub(crate) fn plain(&self) -> Self {
        if self.as_measured && !self.case.is_empty() {
            return self.case(self.case.clone(), "crosstab".into());
        }
        let (sample, case) = (self.sample.clone(), self.case.clone());
        Self { tab: self.tab, sample, case, ..Self::default() }
    }

    /// The study that this route is in or has come from, with all its options.
    pub(crate) fn study(&self) -> Self {
        let Self {
            sample,
            methods,
            against,
            cases,
            order,
            ties,
            denominator,
            drop_spurious,
            sample_tests,
            ..
        } = self.clone();
        let tab = Some(Job::Evaluate);
        Self {
            tab,
            sample,
            methods,
            against,
            cases,
            order,
            ties,
            denominator,
            drop_spurious,
            sample_tests,
            ..Self::default()
        }
    }

    /// A case of the study, ranked as this method was measured on it.
    pub(crate) fn case(&self, case: String, method: String) -> Self {
        Self {
            tab: Some(Job::Locate),
            case,
            method,
            keep_test_code: true,
            as_measured: true,
            ..self.study()
        }
    }

    /// `#`, and the fields that differ from their defaults.
    pub(crate) fn fragment(&self) -> String {
        let defaults = Self::default().fields();
        let mut pairs = form_urlencoded::Serializer::new(String::new());
        for (key, value) in self.fields().iter().filter(|(key, value)| defaults[*key] != **value) {
            pairs.append_pair(key, &value.as_str().map_or_else(|| value.to_string(), Into::into));
        }
        format!("#{}", pairs.finish())
    }

    fn fields(&self) -> Map<String, Value> {
        match serde_json::to_value(self) {
            Ok(Value::Object(fields)) => fields,
            _ => unreachable!("a struct of plain fields is an object"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use wasm_bindgen_test::wasm_bindgen_test;

    #[wasm_bindgen_test]
    fn a_route_survives_its_fragment() {
        let route = Route {
            tab: Some(Job::Locate),
            at: "a b&c=#%é+.py:7".into(),
            search: "true".into(),
            pane: Pane::Matrix,
            only_changed: true,
            ..Route::default()
        };
        assert_eq!(Route::parse(&route.fragment()), route);
        assert_eq!(Route::default().fragment(), "#");
    }

    #[wasm_bindgen_test]
    fn a_bad_field_costs_no_other() {
        let route = Route::parse("#pane=nowhere&method=op2&new=1&tab=");
        assert_eq!(route, Route { method: "op2".into(), ..Route::default() });
    }
}
