//! Python, with pytest, unittest and Django. What is alike in every language is also tested here.

mod agreement;
mod experiments;
mod faithful;
mod inject;
mod loops;
mod messages;
mod old_versions;
mod plans;
mod pytest;
mod pytest_awkward;
mod seals;
mod shared_work;
pub(crate) mod tiny;
mod unittest;
mod values;
mod why;
mod why_harmless;
mod why_repository;
mod wrappers;
