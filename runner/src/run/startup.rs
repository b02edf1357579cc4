//! From a launched engine to its list of tests.

use gdextest_protocol::engine_log::ENGINE_ERROR;
use gdextest_protocol::results::Failure;
use gdextest_protocol::test::Test;

use super::launch::Launcher;
use super::session::{End, Session, Stretch};
use crate::process::Ending;
use crate::report::tail;
use crate::{Error, Result};

pub struct Listing {
    pub engine_version: String,
    pub tests: Vec<Test>,
}

/// Gives the list, or how the engine died before it had one.
pub fn listing(
    session: &mut Session,
    launcher: &Launcher,
) -> Result<(Stretch, Result<Listing, Ending>)> {
    let (stretch, end) = session.wait(launcher.startup_limit(session.host), |_| ());
    let outcome = match end {
        End::Listed {
            engine_version,
            tests,
        } => Ok(Listing {
            engine_version,
            tests,
        }),
        End::Unusable(reason) => {
            return Err(Error::Unusable {
                reason,
                output: errors_of(&stretch),
            });
        }
        End::Dead(ending) if ending.code().is_some() && !session.connected => {
            let errors = errors_of(&stretch);
            let output = if errors.is_empty() {
                tail(&stretch.output.text)
            } else {
                errors
            };
            return Err(Error::NoRuntime {
                reason: ending.to_string(),
                output,
            });
        }
        End::Dead(ending) => Err(ending),
        End::Finished(_) => Err(Ending::Unknown),
    };
    Ok((stretch, outcome))
}

fn errors_of(stretch: &Stretch) -> String {
    let errors = stretch.output.findings.errors.iter();
    errors
        .map(|error| format!("{}\n", error.message.trim_start_matches(ENGINE_ERROR)))
        .collect()
}

pub fn died(ending: Ending) -> Failure {
    Failure::nowhere(format!("during start-up, the engine {ending}"))
}
