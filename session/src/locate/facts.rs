//! What the files say of one run, and how a view makes a ranking of it.

use std::sync::Arc;

use crosstab_analysis::{Dataset, Kind, Located, Problem, Query, Verdict, evaluate};

use super::ranking::{Ranking, View};
use super::roster::Roster;

pub(crate) struct Facts {
    pub data: Arc<Dataset>,
    pub roster: Roster,
    pub has_stacks: bool,
    /// Whether anything but coverage and verdicts is known, which `evidence` can weigh.
    has_evidence: bool,
}

impl Facts {
    pub(crate) fn new(data: Dataset, origin: Option<&str>) -> Self {
        let has_stacks = data.tests().any(|test| !test.stack.is_empty());
        let has_messages =
            data.tests().any(|test| test.verdict == Verdict::Failed && !test.message.is_empty());
        // A tally has no tests to weigh, and probes have no code.
        let has_evidence = !data.is_tally()
            && data.kinds().contains(&Kind::Line)
            && (has_stacks || has_messages || data.has_sources() || data.has_change());
        Self { roster: Roster::new(&data, origin), data: data.into(), has_stacks, has_evidence }
    }

    pub(crate) fn method(&self, view: &View) -> String {
        match &*view.method {
            "" if self.has_evidence => "evidence".into(),
            "" => Query::default().method,
            chosen => chosen.into(),
        }
    }

    /// The failing tests that the view leaves out because they ran no known fault.
    pub(crate) fn spurious(&self, view: &View) -> Result<Vec<String>, Problem> {
        if !view.drop_spurious || self.data.known_faults().is_empty() {
            return Ok(Vec::new());
        }
        evaluate::spurious_failures(self.data.clone())
    }

    /// `others` are failures that do not count in it.
    pub(crate) fn rank(&self, view: &View, others: &[String]) -> Result<Ranking, Problem> {
        let mut query = Query::default();
        for word in view.paths.split_whitespace() {
            let (globs, word) = match word.strip_prefix('!') {
                Some(rest) => (&mut query.exclude, rest),
                None => (&mut query.include, word),
            };
            // A plain word may be any part of a path.
            let is_glob = word.contains(['*', '?', '[', '{']);
            globs.extend(
                (!word.is_empty()).then(|| if is_glob { word.into() } else { format!("*{word}*") }),
            );
        }
        query.matches_shown_paths = true;
        query.by = view.by;
        query.keep_test_code = view.keep_test_code;
        query.stack_frames = view.stack_frames;
        query.only_changed = view.only_changed && self.data.has_change();
        let ignored = |test: &String| (test.clone(), Verdict::Skipped);
        let verdicts = &mut query.corrections.verdicts;
        verdicts.extend(self.spurious(view)?.iter().map(ignored));
        verdicts.extend(
            self.roster.resolve(&view.verdicts).into_iter().map(|(name, edit)| (name, edit.1)),
        );
        verdicts.extend(others.iter().map(ignored));
        let uncounted = verdicts.iter().filter(|(_, verdict)| **verdict != Verdict::Failed);
        let uncounted = uncounted.map(|(name, _)| name.clone()).collect();
        query.method = self.method(view);
        query.as_measured = view.as_measured || evaluate::tools(&self.data).contains(&query.method);
        Ok(Ranking::new(Located::new(self.data.clone(), &query)?, &self.data, uncounted))
    }
}
