//! Matches the lines of a text that a program wrote with the lines that it was made from.

use std::collections::HashMap;
use std::ops::Range;

use similar::{Algorithm, DiffOp, DiffTag};

use crate::text::Span;

/// How far from its expected place a changed line is looked for.
const SEARCH_LINES: usize = 200;

/// The lines of an output and of its original, compared once for all the findings in the output.
pub struct Alignment {
    output: Lines,
    original: Lines,
    steps: Vec<DiffOp>,
    /// The first line of the original with each text.
    first_with_text: HashMap<String, usize>,
}

struct Lines {
    /// The offset of each line.
    starts: Vec<usize>,
    /// Each line without its indentation.
    texts: Vec<String>,
}

impl Lines {
    fn new(text: &str, range: Range<usize>) -> Lines {
        let mut lines = Lines {
            starts: Vec::new(),
            texts: Vec::new(),
        };
        let mut start = range.start;
        for line in text.get(range).unwrap_or_default().split_inclusive('\n') {
            lines.starts.push(start);
            lines.texts.push(line.trim().to_owned());
            start += line.len();
        }
        lines
    }
}

impl Alignment {
    /// Aligns `output` with a range of `original`.
    pub fn new(output: &str, original: &str, range: Range<usize>) -> Alignment {
        let output = Lines::new(output, 0..output.len());
        let original = Lines::new(original, range);

        // A loop can make the output far longer than its template. Only the first turns of a loop
        // can be aligned, and comparing the rest would take quadratic time.
        let compared = output
            .texts
            .len()
            .min(4 * original.texts.len() + SEARCH_LINES);
        let steps = similar::capture_diff_slices(
            Algorithm::Patience,
            &output.texts[..compared],
            &original.texts,
        );

        let mut first_with_text = HashMap::new();
        for (number, text) in original.texts.iter().enumerate() {
            first_with_text.entry(text.clone()).or_insert(number);
        }
        Alignment {
            output,
            original,
            steps,
            first_with_text,
        }
    }

    /// The span of `original` that a span of `output` came from. The texts are those of `new`.
    pub fn trace(&self, output: &str, span: Span, original: &str) -> Option<Span> {
        let offset = span.start as usize;
        let number = self.output.starts.partition_point(|start| *start <= offset);
        let number = number.checked_sub(1)?;
        let words = output
            .get(span.range())?
            .lines()
            .next()
            .unwrap_or("")
            .trim();

        let line_start = *self
            .original
            .starts
            .get(self.original_line(number, words))?;
        let line = original.get(line_start..)?.lines().next().unwrap_or("");

        // The same words can stand several times on one line.
        let before = output.get(self.output.starts[number]..offset)?;
        let repeats = before.matches(words).count();
        if !words.is_empty()
            && let Some((start, _)) = line.match_indices(words).nth(repeats)
        {
            return Some(Span::new(
                line_start + start,
                line_start + start + words.len(),
            ));
        }
        let indent = line.len() - line.trim_start().len();
        Some(Span::new(line_start + indent, line_start + line.len()))
    }

    /// The line of the original behind a line of the output, in which `words` are underlined.
    fn original_line(&self, number: usize, words: &str) -> usize {
        let texts = &self.original.texts;
        let position = self
            .steps
            .partition_point(|step| step.old_range().end <= number);
        let (replaced, expected) = match self.steps.get(position) {
            Some(step) => {
                let replaced = step.new_range();
                let same_distance = replaced.start + number.saturating_sub(step.old_range().start);
                if step.tag() == DiffTag::Equal {
                    return same_distance;
                }
                let last = replaced.end.saturating_sub(1);
                (replaced, same_distance.min(last))
            }
            None => (0..texts.len(), texts.len().saturating_sub(1)),
        };

        let nearest = |range: Range<usize>, test: &dyn Fn(&str) -> bool| {
            let start = range.start.max(expected.saturating_sub(SEARCH_LINES));
            let end = range.end.min(expected + SEARCH_LINES);
            (start..end)
                .filter(|candidate| test(&texts[*candidate]))
                .min_by_key(|candidate| candidate.abs_diff(expected))
        };
        let line = &self.output.texts[number];
        let key = line.split_inclusive(':').next().unwrap_or_default();
        let has_key = |text: &str| text.starts_with(key);
        let has_words = |text: &str| text.contains(words);

        nearest(replaced.clone(), &|text| has_key(text) && has_words(text))
            // A later turn of a loop repeats lines that are aligned with the first turn.
            .or_else(|| self.first_with_text.get(line).copied())
            .or_else(|| nearest(replaced.clone(), &has_words))
            .or_else(|| nearest(replaced.clone(), &has_key))
            .or_else(|| nearest(0..texts.len(), &|text| has_key(text) && text.contains("{{")))
            .unwrap_or(expected)
    }
}
