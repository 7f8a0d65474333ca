//! Finds a file's tests in the [`Memory`] if it can, and else by parsing.

use super::memory::{MANY_TESTS, Memory, Record};
use super::{Neighbours, Question, Questions, Snapshot};
use crate::Result;
use crate::entry::Digest;
use crate::ledger::Shelf;
use crate::syntax::{Language, SyntaxError, Test};

impl Snapshot<'_> {
    /// Does `work`, which reads about this many tests. If they are many, the memory serves it.
    pub(in crate::guard) fn remembering<T>(&self, tests: usize, work: impl FnOnce() -> T) -> T {
        let shelf = Shelf::outside_ci(self.ledger).filter(|_| tests >= MANY_TESTS);
        self.memory.replace(shelf.and_then(Memory::open));
        let result = work();
        if let Some(memory) = self.memory.take() {
            memory.save(Shelf(self.ledger));
        }
        result
    }

    pub(super) fn tests_in(
        &self,
        path: &str,
        text: &str,
        language: &Language,
    ) -> Result<Result<Vec<Test>, SyntaxError>> {
        let key = (self.memory.borrow().as_ref()).map(|it| it.key(path, text.as_bytes()));
        let known = key.and_then(|key| self.memory.borrow_mut().as_mut()?.recall(key));
        // A file that cannot be read now matters only if the parse still asks for it.
        let is_current = |it: &Record| {
            self.answers_to(&it.asked)
                .is_ok_and(|now| now == it.answers)
        };
        let Record { asked, tests, .. } = match known.filter(is_current) {
            Some(record) => record,
            None => {
                let (tests, asked) = match Neighbours::with(self, path, text, language.tests)? {
                    (Ok(tests), asked) => (tests, asked),
                    (Err(error), _) => return Ok(Err(error)),
                };
                let answers = key.map_or(Ok(Digest::ZERO), |_| self.answers_to(&asked))?;
                let record = Record {
                    asked,
                    answers,
                    tests,
                };
                if let (Some(key), Some(memory)) = (key, &mut *self.memory.borrow_mut()) {
                    memory.learn(key, &record);
                }
                record
            }
        };
        self.needs.borrow_mut().insert(path.to_owned(), asked);
        Ok(Ok(tests))
    }

    fn answers_to(&self, questions: &Questions) -> Result<Digest> {
        let each = questions
            .iter()
            .map(|question| Ok(self.answer_to(question)?.0));
        Ok(Digest::of(&each.collect::<Result<Vec<_>>>()?))
    }

    fn answer_to(&self, question: &Question) -> Result<Digest> {
        if let Some(known) = self.answers.borrow().get(question) {
            return Ok(*known);
        }
        let answer = match question {
            Question::Text(path) => self
                .text(path)?
                .map_or(Digest::ZERO, |it| Digest::of(&[&*it])),
            Question::FilesIn(folder) => Digest::of(&Vec::from_iter(
                self.files_in(folder).flat_map(|it| [it, "\0"]),
            )),
        };
        self.answers.borrow_mut().insert(question.clone(), answer);
        Ok(answer)
    }
}
