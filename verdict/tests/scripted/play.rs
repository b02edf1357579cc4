//! Plays a script against the verdict, as the supervisor would play real engines.

use std::collections::BTreeMap;

use gdextest_protocol::event::Event;
use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::results::{Results, Run};
use gdextest_protocol::settings::HostKind;
use gdextest_verdict::{Observation, Order, Task, Verdict};

use crate::engine::{Engine, History};
use crate::script::Script;

const MAX_STEPS: usize = 100_000;

pub struct Played {
    pub results: Results,
    pub history: History,
    pub events: Vec<Event>,
    pub was_interrupted: bool,
}

pub fn play(script: &Script) -> Played {
    let mut history = History {
        attempts: vec![Vec::new(); script.tests.len()],
        ..History::default()
    };
    let mut verdict = Verdict::new(script.options.clone(), Run::default());
    let mut engines = BTreeMap::from([(
        0,
        Engine::start(
            0,
            Task::List(HostKind::Runtime.headless()),
            script,
            &mut history,
        ),
    )]);
    let (mut events, mut was_interrupted) = (Vec::new(), false);
    let mut random = script.interleaving;
    for step in 0.. {
        assert!(step < MAX_STEPS, "the run does not end");
        while let Some(order) = verdict.next_order() {
            match order {
                Order::Start { engine, .. } if script.cannot_start == Some(engine) => {
                    verdict.observe(
                        engine,
                        Observation::NotStarted(Failure::nowhere(Kind::Environment, "no")),
                    );
                }
                Order::Start { engine, task } => {
                    engines.insert(engine, Engine::start(engine, task, script, &mut history));
                }
                Order::Send { engine, jobs } => engines.get_mut(&engine).unwrap().jobs.extend(jobs),
                Order::Kill { engine } => engines.get_mut(&engine).unwrap().kill(),
                Order::Watch { .. } => {}
                Order::Report(event) => events.push(event),
            }
        }
        if verdict.is_over() {
            break;
        }
        check_side_by_side(&engines, script);
        if script.ctrl_c_at_step == Some(step) {
            was_interrupted = true;
            verdict.interrupt();
            continue;
        }
        random = random
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        // One that has listed its tests waits for the others.
        let busy = engines
            .iter_mut()
            .filter(|(_, engine)| !engine.said.is_empty() || !engine.jobs.is_empty());
        let mut busy: Vec<_> = busy.collect();
        assert!(!busy.is_empty(), "every engine was left waiting for a job");
        let (&id, engine) = busy.swap_remove((random >> 33) as usize % busy.len());
        match engine.said.pop_front() {
            None => engine.do_next_job(script, &mut history),
            Some(observation) => {
                if matches!(observation, Observation::Ended { .. }) {
                    engines.remove(&id);
                }
                verdict.observe(id, observation);
            }
        }
    }
    assert!(engines.is_empty(), "a process outlives the run");
    let results = verdict.finish(|event| events.push(event)).unwrap();
    Played {
        results,
        history,
        events,
        was_interrupted,
    }
}

fn check_side_by_side(engines: &BTreeMap<usize, Engine>, script: &Script) {
    assert!(engines.len() <= script.options.jobs.max(script.options.listers.len()));
    let running = engines.values().filter_map(|engine| engine.running);
    let suites: Vec<&String> = running.map(|at| &script.tests[at].test.suite).collect();
    for (index, &suite) in suites.iter().enumerate() {
        let mut tests = script.tests.iter().map(|scripted| &scripted.test);
        let is_alone = tests.any(|test| test.alone && test.suite == *suite);
        assert!(
            !suites[..index].contains(&suite),
            "{suite} runs twice at once"
        );
        assert!(!is_alone || suites.len() == 1, "{suite} is not alone");
    }
}
