//! Files that JavaScript hands over in chunks, and the reports that can be made of them.

use std::collections::BTreeMap;
use std::sync::Arc;

use crosstab_analysis::why::{Answer, Request};
use crosstab_analysis::{Dataset, FrontEnd, Pack, Problem, ReadOptions, Reword};
use js_sys::{JSON, Object};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = include_str!("types.d.ts");

#[wasm_bindgen]
extern "C" {
    /// How to read the files.
    #[wasm_bindgen(typescript_type = "SessionOptions")]
    pub type SessionOptions;
    /// What to rank, and how.
    #[wasm_bindgen(typescript_type = "LocateOptions")]
    pub type LocateOptions;
    /// How to evaluate.
    #[wasm_bindgen(typescript_type = "EvaluateOptions")]
    pub type EvaluateOptions;
    /// How many pairs of versions to expect.
    #[wasm_bindgen(typescript_type = "CompareOptions")]
    pub type CompareOptions;
}

/// A set of files: coverage, test results, sources, or archives of them.
///
/// Where they cannot give a report, a method throws an `Error` that is also a `Problem`.
#[wasm_bindgen]
pub struct Session {
    files: BTreeMap<String, Arc<Vec<u8>>>,
    reading: ReadOptions,
    /// The files as one run, once they have been read.
    data: Option<Arc<Dataset>>,
}

#[wasm_bindgen]
impl Session {
    /// A session with no files yet.
    #[wasm_bindgen(constructor)]
    pub fn new(options: Option<SessionOptions>) -> Result<Self, JsValue> {
        let mut fields = fields(options.map(Into::into))?;
        let mut reading = ReadOptions::default();
        reading.fail_value = take(&mut fields, "fail_value")?;
        refuse_the_rest(&fields)?;
        Ok(Self { files: BTreeMap::new(), reading, data: None })
    }

    /// Adds a chunk to the end of the file at `path`, which has forward slashes. The first chunk
    /// starts the file. Chunks of different files may come in any order.
    pub fn append(&mut self, path: String, chunk: &[u8]) -> Result<(), JsValue> {
        self.data = None;
        let bytes = Arc::make_mut(self.files.entry(path.clone()).or_default());
        bytes.try_reserve(chunk.len()).map_err(|_| {
            let cure = "The command has no such limit: run `crosstab locate FOLDER`.";
            throw(Problem::new("it is more than WebAssembly can hold", cure).in_file(path))
        })?;
        bytes.extend_from_slice(chunk);
        Ok(())
    }

    /// The ranking, as `crosstab locate --format json` gives it.
    #[wasm_bindgen(unchecked_return_type = "Report")]
    pub fn locate(&mut self, options: Option<LocateOptions>) -> Result<JsValue, JsValue> {
        reworded(self.answer(fields(options.map(Into::into))?, false)?.ranking)
    }

    /// The failing tests by likely fault and what to read for each, as `crosstab why --format json`
    /// gives them. The default method is `evidence`.
    #[wasm_bindgen(unchecked_return_type = "Answer")]
    pub fn why(&mut self, options: Option<LocateOptions>) -> Result<JsValue, JsValue> {
        let mut fields = fields(options.map(Into::into))?;
        fields.entry("method").or_insert("evidence".into());
        reworded(self.answer(fields, true)?)
    }

    /// Methods measured on the cases among the files, as `crosstab evaluate --format json` gives
    /// them, but with no timings.
    #[wasm_bindgen(unchecked_return_type = "Evaluation")]
    pub fn evaluate(&self, options: Option<EvaluateOptions>) -> Result<JsValue, JsValue> {
        let options =
            serde_json::from_value(fields(options.map(Into::into))?.into()).map_err(bad_options)?;
        reworded(self.session().evaluation(&self.reading, &options).map_err(throw)?)
    }

    /// How the version in folders named `before…` differs from that in folders named `after…`, as
    /// `crosstab compare --format json` gives it. With `pairs`, every pair of versions among the
    /// files and the measures over them all.
    #[wasm_bindgen(skip_typescript)]
    pub fn compare(&self, options: Option<CompareOptions>) -> Result<JsValue, JsValue> {
        let mut fields = fields(options.map(Into::into))?;
        let wants_pairs: Option<bool> = take(&mut fields, "pairs")?;
        refuse_the_rest(&fields)?;
        if wants_pairs != Some(true) {
            return reworded(self.session().comparison(&self.reading).map_err(throw)?);
        }
        let mut study = self.session().comparisons(&self.reading).map_err(throw)?;
        study.comparisons.reword(FrontEnd::JavaScript);
        plain(&study)
    }

    /// The files as one `.xtab`, with the sources among them.
    pub fn pack(&mut self) -> Result<Vec<u8>, JsValue> {
        Pack::of(&*self.data()?).map_err(throw)
    }
}

impl Session {
    fn answer(
        &mut self,
        mut fields: Map<String, Value>,
        wants_causes: bool,
    ) -> Result<Answer, JsValue> {
        let top = take(&mut fields, "top")?;
        let explain = take(&mut fields, "explain")?.unwrap_or_default();
        let query = serde_json::from_value(fields.into()).map_err(bad_options)?;
        let request = Request { query, top, explain, wants_causes, ..Request::default() };
        request.answer(&self.data()?).map_err(throw)
    }

    /// The chunks so far, as whole files.
    fn session(&self) -> crosstab_session::Session {
        let mut session = crosstab_session::Session::default();
        for (path, bytes) in &self.files {
            session.add(path, bytes.len() as u64, bytes.clone());
        }
        session
    }

    fn data(&mut self) -> Result<Arc<Dataset>, JsValue> {
        if let Some(data) = &self.data {
            return Ok(data.clone());
        }
        let data = self.session().dataset(&self.reading).map_err(throw)?;
        Ok(self.data.insert(data.into()).clone())
    }
}

/// Plain objects, with `null` for what is missing, so that a report equals the command's JSON.
fn plain(value: &impl Serialize) -> Result<JsValue, JsValue> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}

fn reworded(mut report: impl Serialize + Reword) -> Result<JsValue, JsValue> {
    report.reword(FrontEnd::JavaScript);
    plain(&report)
}

/// Options come in as JSON, which drops what is `undefined` and lets a misspelt name be seen.
fn fields(options: Option<JsValue>) -> Result<Map<String, Value>, JsValue> {
    let Some(options) = options else { return Ok(Map::new()) };
    serde_json::from_str(&JsValue::from(JSON::stringify(&options)?).as_string().unwrap_or_default())
        .map_err(bad_options)
}

fn take<T: DeserializeOwned>(
    fields: &mut Map<String, Value>,
    name: &str,
) -> Result<Option<T>, JsValue> {
    serde_json::from_value(fields.remove(name).unwrap_or_default())
        .map_err(|error| bad_options(format!("`{name}`: {error}")))
}

fn refuse_the_rest(fields: &Map<String, Value>) -> Result<(), JsValue> {
    match fields.keys().next() {
        Some(unknown) => Err(bad_options(format!("there is no option `{unknown}`"))),
        None => Ok(()),
    }
}

fn bad_options(why: impl std::fmt::Display) -> JsValue {
    throw(Problem::new(format!("the options are unsound: {why}"), "The package's types list them."))
}

fn throw(mut problem: Problem) -> JsValue {
    problem.reword(FrontEnd::JavaScript);
    let error = js_sys::Error::new(&problem.to_string());
    plain(&problem)
        .map_or_else(|other| other, |fields| Object::assign(&error, fields.unchecked_ref()).into())
}

#[cfg(test)]
mod tests {
    use js_sys::Reflect;
    use serde_json::json;
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    const TABLE: &str =
        "test,a.c:1,a.c:2,a.c:3,result\nsum,1,0,0,pass\nhalf,1,0,1,pass\nproduct,1,1,1,fail\n";

    fn options<T: JsCast>(value: Value) -> Option<T> {
        Some(plain(&value).unwrap().unchecked_into())
    }

    fn session(path: &str, bytes: &[u8], chunk: usize) -> Session {
        let mut session = Session::new(None).unwrap();
        bytes.chunks(chunk).for_each(|chunk| session.append(path.into(), chunk).unwrap());
        session
    }

    fn report(session: &mut Session, asked: Value) -> Value {
        fields(Some(session.locate(options(asked)).unwrap())).unwrap().into()
    }

    fn field(error: &JsValue, name: &str) -> JsValue {
        assert!(error.is_instance_of::<js_sys::Error>());
        Reflect::get(error, &name.into()).unwrap()
    }

    #[wasm_bindgen_test]
    fn where_the_chunks_are_cut_changes_nothing() {
        let whole = report(&mut session("runs.csv", TABLE.as_bytes(), 1000), json!({}));
        assert_eq!(whole["suspects"][0]["element"], "a.c:2");
        assert_eq!(report(&mut session("runs.csv", TABLE.as_bytes(), 1), json!({})), whole);
    }

    #[wasm_bindgen_test]
    fn options_reach_the_ranking() {
        let asked = json!({ "method": "dstar", "top": 1, "explain": ["a.c:3"] });
        let report = report(&mut session("runs.csv", TABLE.as_bytes(), 7), asked);
        assert_eq!(report["suspects"].as_array().unwrap().len(), 1);
        assert_eq!(report["suspects"][0]["score"], "inf");
        assert_eq!(report["explanations"][0]["passing"], json!(["half"]));
    }

    #[wasm_bindgen_test]
    fn a_chunk_after_a_ranking_counts_in_the_next() {
        let mut session = session("runs.csv", TABLE.as_bytes(), 1000);
        assert_eq!(report(&mut session, json!({}))["tests"]["passed"], 2);
        session.append("runs.csv".into(), b"late,1,1,0,pass\n").unwrap();
        assert_eq!(report(&mut session, json!({}))["tests"]["passed"], 3);
    }

    #[wasm_bindgen_test]
    fn a_pack_ranks_as_its_inputs_do() {
        let mut table = session("runs.csv", TABLE.as_bytes(), 1000);
        let mut packed = session("run.xtab", &table.pack().unwrap(), 10);
        let suspects = &report(&mut packed, json!({}))["suspects"];
        assert_eq!(suspects[0]["element"], "a.c:2");
        assert_eq!(*suspects, report(&mut table, json!({}))["suspects"]);
    }

    #[wasm_bindgen_test]
    fn bad_input_throws_its_place_and_leaves_the_session_usable() {
        let mut session = session("runs.csv", format!("{TABLE}cut,1\n").as_bytes(), 1000);
        let error = session.locate(None).unwrap_err();
        assert_eq!((field(&error, "file"), field(&error, "line")), ("runs.csv".into(), 5.into()));
        let error = session.locate(options(json!({ "metod": "op2" }))).unwrap_err();
        assert!(field(&error, "message").as_string().unwrap().contains("metod"));
    }

    #[wasm_bindgen_test]
    fn a_cure_names_the_options_of_this_api() {
        let mut session = session("runs.csv", b"test,a.c:1,result\na,1,0\nb,1,1\n", 1000);
        let error = session.locate(None).unwrap_err();
        assert_eq!(field(&error, "code"), "ambiguous-verdict");
        assert!(field(&error, "cure").as_string().unwrap().contains("`fail_value`"));
    }

    #[wasm_bindgen_test]
    fn every_name_in_the_advice_is_in_the_api() {
        let api = [include_str!("types.d.ts"), include_str!("session.rs")].concat();
        let cures = crosstab_analysis::Code::ALL.iter().filter_map(|code| {
            Some(code.cure_in(FrontEnd::JavaScript)).filter(|&cure| cure != code.cure())
        });
        let quoted = cures.flat_map(|cure| cure.split('`').skip(1).step_by(2));
        for name in quoted.flat_map(|path| path.split('.')) {
            let forms = [format!(" {name}?:"), format!(" {name}:"), format!("pub fn {name}(")];
            assert!(forms.iter().any(|form| api.contains(form)), "{name}");
        }
    }

    /// Rows of every length up to several vectors meet each edge of the SIMD128 path.
    #[wasm_bindgen_test]
    fn a_matrix_is_counted_cell_for_cell() {
        let ran = |test: usize, element: usize| (test * 7 + element * element) % 5 < 2;
        for elements in 2..100 {
            let row = |test: usize| {
                let cells: String = (0..elements)
                    .map(|element| if ran(test, element) { "1 " } else { "0 " })
                    .collect();
                format!("{cells}{}\n", if test < 5 { '-' } else { '+' })
            };
            let mut session =
                session("matrix.txt", (0..12).map(row).collect::<String>().as_bytes(), 1000);
            let names: String = (1..=elements).map(|line| format!("a.B#{line}\n")).collect();
            session.append("spectra.csv".into(), names.as_bytes()).unwrap();
            let report = report(&mut session, json!({}));
            assert_eq!(report["elements"], elements);
            let suspects = report["suspects"].as_array().unwrap();
            assert_eq!(suspects.len(), elements);
            for suspect in suspects {
                let element = suspect["line"].as_u64().unwrap() as usize - 1;
                assert_eq!(suspect["ep"], (5..12).filter(|&test| ran(test, element)).count());
                assert_eq!(suspect["ef"], (0..5).filter(|&test| ran(test, element)).count());
            }
        }
    }
}
