//! Mutants behind the switch build with warnings as errors, and each does what it does alone.

use crosstab_experiment::mutate::{Mutant, SWITCH, mutants, switched};

use crate::support::project::Project;

/// A function called `subject`, and a program that prints what it gives.
pub(crate) struct Subject {
    pub(crate) extension: &'static str,
    /// The start of each file of subjects.
    pub(crate) head: &'static str,
    pub(crate) source: &'static str,
    /// `CASES` stands for one `case` for each numbered subject, with `N` as its number. The program
    /// runs the one that its argument names, or else the switched one. `tick` ends endless loops.
    pub(crate) main: &'static str,
    pub(crate) case: &'static str,
    /// Builds `Switched`, strictly, with `Plain` and `Main`.
    pub(crate) build: &'static str,
    pub(crate) run: &'static str,
    /// One mutant in this many is compared, where starting a program is slow.
    pub(crate) step: usize,
}

pub(crate) fn check(subject: &Subject) {
    let project = Project::empty();
    let file = |name: &str| format!("{name}.{}", subject.extension);
    let source = format!("{}{}", subject.head, subject.source);
    let all = mutants(&file("Switched"), &source);
    let numbered: Vec<(u32, &Mutant)> = (0..).zip(&all).collect();
    let built = switched(&file("Switched"), &source, &numbered);
    assert_eq!(built.text.lines().count(), source.lines().count());
    assert!(built.included.len() * 3 > all.len() * 2, "{} of {}", built.included.len(), all.len());

    // The original gets the id after the last, which switches nothing on.
    let original = all.len();
    let ids = built.included.iter().map(|&id| id as usize).step_by(subject.step);
    let ids: Vec<usize> = ids.chain([original]).collect();
    let (mut plain, mut cases) = (subject.head.to_owned(), String::new());
    for &id in &ids {
        let text = all.get(id).map_or(source.clone(), |mutant| mutant.apply(&source));
        plain += &text[subject.head.len()..].replace("subject", &format!("subject{id}"));
        cases += &subject.case.replace('N', &id.to_string());
    }
    project.write(file("Switched"), &built.text);
    project.write(file("Plain"), plain);
    project.write(file("Main"), subject.main.replace("CASES", &cases));
    project.shell(subject.build);

    let printed = |line: String| project.attempt(&format!("{line} 2>/dev/null"));
    let unchanged = printed(format!("{} {original}", subject.run));
    assert!(unchanged.0 && unchanged.1.lines().count() == 16);
    assert_eq!(printed(format!("{} -1", subject.run)), unchanged);
    let mut changed = 0;
    for &id in &ids {
        let alone = printed(format!("{} {id}", subject.run));
        assert_eq!(
            printed(format!("{SWITCH}={id} {} -1", subject.run)),
            alone,
            "{:?}",
            all.get(id)
        );
        changed += usize::from(alone != unchanged);
    }
    assert!(changed * 2 > ids.len(), "only {changed} of {} mutants show", ids.len());
}
