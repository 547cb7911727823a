//! Measures every method on one case.

use std::sync::Arc;

use crosstab_core::bitvec::view::BitView;
use crosstab_core::multi::{packing_words, partitions, set_packing};
use crosstab_core::study::{self, Sampler};
use crosstab_core::{Effort, words_for};

use super::contender::Contender;
use super::known::Known;
use super::report::UNTAGGED;
use super::{
    CaseResult, Efforts, LeftOut, Measurement, MethodResult, Options, PackedTest, Partition,
};
use crate::base::paths;
use crate::base::problem::{Problem, Result};
use crate::model::Dataset;
use crate::select::{Query, Selection};

/// Gives the time in seconds from any fixed start. The crate has no clock of its own, since a
/// browser would give it none.
pub type Clock = fn() -> f64;

/// Measures one case, which was read keeping what [`Options::keep`] says.
///
/// # Errors
/// If the options are unsound, or the case lacks what one of the methods needs.
pub fn measure(
    name: &str,
    data: Arc<Dataset>,
    options: &Options,
    clock: Option<Clock>,
) -> Result<Measurement> {
    options.keep()?;
    let mut warnings = data.warnings.clone();
    let (selection, known, mut case) = match prepare(name, data, options, &mut warnings) {
        Ok(prepared) => prepared,
        Err(reason) => return Ok(Measurement::LeftOut(LeftOut { case: name.to_owned(), reason })),
    };
    let subject = Subject { selection, known, clock };
    subject.measure(&mut case, options, &mut warnings).map_err(|problem| problem.in_file(name))?;
    case.warnings = warnings.into_iter().map(|warning| warning.in_file(name)).collect();
    case.restate(options);
    Ok(Measurement::Measured(Box::new(case)))
}

/// The selection to rank and what is known of it, or why the case holds nothing to measure.
fn prepare(
    name: &str,
    data: Arc<Dataset>,
    options: &Options,
    warnings: &mut Vec<Problem>,
) -> Result<(Selection, Known, CaseResult)> {
    let Some(example) = data.faults.iter().flatten().min().cloned() else {
        let cure =
            "Put a faults.txt beside its coverage, with one fault a line, such as src/cart.c:17.";
        return Err(Problem::new("it has no known fault", cure));
    };
    let mut selection =
        Selection::new(data, &Query { keep_test_code: true, ..Query::default() }, false, warnings)?;
    let known = Known::new(&selection, warnings);
    let genuine: Vec<usize> = selection
        .failing
        .iter()
        .copied()
        .filter(|&test| known.is_run_by(&selection, test))
        .collect();
    let spurious_failures = selection.failing.len() - genuine.len();
    if known.row().not_any() {
        let cause = format!("the coverage lists none of its faults, such as \"{example}\"");
        return Err(Problem::new(
            cause,
            format!("Its elements are named like \"{}\".", selection.name(0)),
        ));
    }
    if options.drop_spurious && spurious_failures > 0 {
        if genuine.is_empty() {
            return Err(Problem::new(
                "no failing test ran a known fault",
                "Check its faults, or keep spurious failures.",
            ));
        }
        selection = selection.of_tests(genuine, selection.passing.clone())?;
    }

    let mut tags = selection.data.tags.clone();
    let folder = Some(paths::folder(name)).filter(|folder| !folder.is_empty());
    tags.entry("program".into()).or_insert_with(|| folder.unwrap_or(UNTAGGED).into());
    tags.entry("faults".into()).or_insert_with(|| known.faults.len().to_string());
    let masked_faults = known.masked(&selection);
    let case = CaseResult {
        case: name.to_owned(),
        tags,
        failed: selection.failed as usize,
        passed: selection.passed as usize,
        elements: selection.len(),
        covered_elements: selection
            .counts
            .iter()
            .filter(|counts| counts.ef > 0 || counts.ep > 0)
            .count(),
        failing_elements: selection.counts.iter().filter(|counts| counts.ef > 0).count(),
        faults: known.faults.len(),
        masked_faults,
        silent_faults: known.faults.len() - masked_faults - known.exposed(&selection).count(),
        spurious_failures,
        ceiling: known.ceiling(&selection).unwrap_or_default(),
        ..CaseResult::default()
    };
    Ok((selection, known, case))
}

/// A partition, ready to be ranked alone.
struct Block {
    /// Its failing tests with all the passing ones, unless that is the whole case.
    selection: Option<Selection>,
    /// The units that its failing tests ran.
    units: Vec<usize>,
    /// Which of those are faulty, packed.
    faulty: Vec<u32>,
}

struct Subject {
    selection: Selection,
    known: Known,
    clock: Option<Clock>,
}

impl Subject {
    fn measure(
        &self,
        case: &mut CaseResult,
        options: &Options,
        warnings: &mut Vec<Problem>,
    ) -> Result<()> {
        self.selection.need_all_rows("an evaluation")?;
        let blocks = self.bound(case)?;
        let contenders = Contender::all(&options.methods, &self.selection, warnings)?;
        for contender in &contenders {
            case.methods.push(self.try_out(contender, case.sought(), &blocks)?);
        }
        if options.test_samples.is_empty() {
            Ok(())
        } else {
            self.sample(case, &contenders, options)
        }
    }

    /// Notes what the failing tests prove and the lower bounds that they set.
    fn bound(&self, case: &mut CaseResult) -> Result<Vec<Block>> {
        let (selection, rows) = (&self.selection, self.selection.failing_rows()?);
        let lengths: Vec<u32> =
            (0..rows.tests()).map(|row| rows.row(row).count_ones() as u32).collect();
        let shortest =
            |rows: &[usize]| rows.iter().map(|&row| lengths[row]).filter(|&ran| ran > 0).min();
        let bound =
            |rows: &[usize]| study::lower_bound(shortest(rows).unwrap_or(selection.len() as u32));
        let every_row: Vec<usize> = (0..rows.tests()).collect();
        case.lower_bound = bound(&every_row);

        let mut scratch = vec![0; packing_words(rows.tests(), rows.elements())];
        let packing = set_packing(rows, &mut scratch)?;
        case.packing_is_exact = packing.is_exact();
        case.packing.extend(packing.tests().iter().map(|&row| row as usize).map(|row| {
            PackedTest {
                test: selection.data.tests[selection.failing[row]].name.to_string(),
                elements: lengths[row] as usize,
                lower_bound: bound(&[row]),
            }
        }));
        case.packing.sort_by_key(|test| test.elements);

        let (mut block_of, mut blocks) = (vec![0; rows.tests()], Vec::new());
        for block in 0..partitions(rows, &mut block_of)? as u32 {
            let members: Vec<usize> =
                every_row.iter().copied().filter(|&row| block_of[row] == block).collect();
            let failing = || members.iter().map(|&row| selection.failing[row]).collect();
            let alone = (members.len() < rows.tests())
                .then(|| selection.of_tests(failing(), selection.passing.clone()))
                .transpose()?;
            let counts = &alone.as_ref().unwrap_or(selection).counts;
            let units: Vec<usize> =
                (0..selection.len()).filter(|&unit| counts[unit].ef > 0).collect();
            let mut faulty = vec![0; words_for(units.len())];
            for (at, &unit) in units.iter().enumerate() {
                faulty[at / 32] |= u32::from(self.known.row()[unit]) << (at % 32);
            }
            case.partitions.push(Partition {
                failed: members.len(),
                elements: units.len(),
                lower_bound: bound(&members),
            });
            blocks.push(Block { selection: alone, units, faulty });
        }
        Ok(blocks)
    }

    fn try_out(
        &self,
        contender: &Contender,
        sought: usize,
        blocks: &[Block],
    ) -> Result<MethodResult> {
        let clock = self.clock.filter(|_| matches!(contender, Contender::Method(_)));
        let started = clock.map(|clock| clock());
        let ranks = contender.ranks(&self.selection)?;
        let seconds = clock.zip(started).map(|(clock, started)| clock() - started);

        let (faults, faulty) = (&self.known.faults, self.known.row());
        let exposed = self.known.exposed(&self.selection);
        let each: Vec<Efforts> = exposed
            .filter_map(|fault| study::wasted_before(&ranks, faulty, fault))
            .map(Efforts::from)
            .collect();
        let mut scratch =
            vec![0.0; study::wasted_scratch(sought, faults.iter().map(Vec::len).sum())];
        let many = study::wasted_until(&ranks, faulty, faults, sought, &mut scratch)?
            .map(Efforts::from)
            .unwrap_or_default();
        let in_block = |block: &Block| {
            let alone =
                block.selection.as_ref().map(|selection| contender.ranks(selection)).transpose()?;
            let ranks: Vec<u32> =
                block.units.iter().map(|&unit| alone.as_ref().unwrap_or(&ranks)[unit]).collect();
            Ok(Effort::to_first_fault(&ranks, block.faulty.view_bits()).map(Efforts::from))
        };
        Ok(MethodResult {
            method: contender.name().to_owned(),
            effort: self.effort(&ranks),
            wasted_per_fault: Efforts::mean(&each),
            wasted_per_proved_fault: Efforts::each(|ties| many.under(ties) / sought as f64),
            partitions: blocks.iter().map(in_block).collect::<Result<_>>()?,
            seconds,
            ..MethodResult::default()
        })
    }

    fn effort(&self, ranks: &[u32]) -> Efforts {
        Effort::to_first_fault(ranks, self.known.row()).map(Efforts::from).unwrap_or_default()
    }

    /// Wong's section VI-C: each method's mean effort on the same samples of the tests.
    fn sample(
        &self,
        case: &mut CaseResult,
        contenders: &[Contender],
        options: &Options,
    ) -> Result<()> {
        let selection = &self.selection;
        // A sample draws places in this list, whose start is the failing tests.
        let tests = [selection.failing.clone(), selection.passing_in_order()].concat();
        let has_failed = |&place: &usize| place < selection.failing.len();
        for &percent in &options.test_samples {
            let mut sampler = Sampler::new(options.seed, &format!("{} {percent}", case.case));
            let (mut places, size) =
                (Vec::from_iter(0..tests.len()), study::sample_size(tests.len(), percent));
            let mut efforts = vec![Vec::new(); contenders.len()];
            for _ in 0..options.repeats {
                let mut drawn =
                    sampler.draw_with(&mut places, size, has_failed).unwrap_or_default().to_vec();
                drawn.sort_unstable();
                let (failing, passing) = drawn.split_at(drawn.partition_point(has_failed));
                let [failing, passing] = [failing, passing]
                    .map(|places| places.iter().map(|&place| tests[place]).collect());
                let sample = selection.of_tests(failing, passing)?;
                for (efforts, contender) in efforts.iter_mut().zip(contenders) {
                    if let Contender::Method(method) = contender {
                        efforts.push(self.effort(&method.rank(&sample)?.ranks));
                    }
                }
            }
            for (result, efforts) in case.methods.iter_mut().zip(efforts) {
                result.test_samples.extend(Efforts::mean(&efforts));
            }
        }
        Ok(())
    }
}
