//! Gives lines to the probes of a pack that was made from a log alone, once its ELF is at hand.

use std::collections::BTreeSet;

use super::add::{declare_lines, declare_probe};
use super::{ELF, choose, elf};
use crate::base::codes::Code;
use crate::base::problem::Result;
use crate::model::{Dataset, Hits, Id};
use crate::read::{InputFile, Pack, ReadOptions, Reader, pack};

/// Replaces each such pack by the one that its log and the ELF would have made.
pub(in crate::read) fn place_probes(found: &mut [InputFile], reader: &mut Reader) -> Result<()> {
    let is_pack = |file: &InputFile| file.is(&pack::FORMATS[0]);
    let is_elf = |file: &InputFile| {
        let is_one = || file.input.head(18).is_ok_and(|head| elf::is_executable(&head));
        file.is(ELF) || file.format.is_none() && is_one()
    };
    if !found.iter().any(is_pack) || !found.iter().any(is_elf) {
        return Ok(());
    }
    for at in 0..found.len() {
        if !is_pack(&found[at]) || !pack::awaits_elf(&found[at].input)? {
            continue;
        }
        found.iter_mut().filter(|file| is_elf(file)).for_each(|file| file.format = Some(ELF));
        let elves = Vec::from_iter(found.iter().filter(|file| file.is(ELF)));
        let data = Dataset::from_files(vec![found[at].clone()], &ReadOptions::default())?;
        if let Some(placed) = with_lines(data, &elves, reader)? {
            found[at].input = found[at].input.with_bytes(Pack::quickly(&placed)?);
        }
    }
    Ok(())
}

fn with_lines(
    mut data: Dataset,
    elves: &[&InputFile],
    reader: &mut Reader,
) -> Result<Option<Dataset>> {
    let Some(&origin) = data.unplaced.first().filter(|_| data.unplaced.len() == 1) else {
        return Ok(None);
    };
    let Some(firmware) = choose::firmwares(elves, &BTreeSet::from([origin]), reader)?.pop() else {
        return Ok(None);
    };
    let (mut placed, mut ids) = (Reader::new(&reader.options), Vec::<Vec<Id>>::new());
    for element in &data.elements {
        let number = element.label.strip_prefix("probe ").and_then(|number| number.parse().ok());
        let probe = number.and_then(|number: usize| Some((number, firmware.probes.get(number)?)));
        let Some((number, probe)) = probe else { return Ok(None) };
        let mut own = declare_lines(probe, &firmware.paths, &mut placed)?;
        own.push(declare_probe(number, probe, &firmware.paths, &mut placed)?);
        ids.push(own);
    }
    for test in &mut data.tests {
        let ran = test.hits.ids().flat_map(|probe| &ids[probe as usize]);
        (test.hits, test.cases) = (Hits::from_ids(ran.copied().collect()), Vec::new());
    }
    (data.files, data.elements) = (placed.catalogue.files, placed.catalogue.elements);
    data.warnings.retain(|warning| warning.code != Some(Code::NoElf));
    data.unplaced.clear();
    Ok(Some(data))
}
