//! An amount of leaked objects and RIDs, and the words for it.

use std::collections::BTreeMap;

use gdextest_protocol::engine_log::RidCounts;
use gdextest_protocol::failure::{Failure, Kind};
use gdextest_protocol::wire::AliveAtExit;

/// Counts by whether something else may hold the objects, and then by class.
#[derive(Clone, Debug, Default)]
pub struct Objects(BTreeMap<(bool, Option<String>), usize>);

impl Objects {
    pub fn add(&mut self, alive: &AliveAtExit) {
        let key = (alive.sort.is_held, alive.sort.class.clone());
        *self.0.entry(key).or_default() += alive.count;
    }

    pub fn total(&self) -> usize {
        self.0.values().sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A root is an object that nothing holds, so someone forgot to free it.
    pub fn has_root(&self) -> bool {
        self.0.keys().any(|(is_held, _)| !is_held)
    }

    pub fn classes(&self) -> Vec<String> {
        let keys = self.0.keys();
        keys.filter_map(|(_, class)| class.clone()).collect()
    }

    pub fn has_unnamed(&self) -> bool {
        self.0.keys().any(|(_, class)| class.is_none())
    }

    /// Two processes need not have named the same objects, so the totals decide whether any is left.
    fn without(&self, others: &Self) -> Self {
        if self.total() <= others.total() {
            return Self::default();
        }
        Self(subtract(&self.0, &others.0))
    }

    /// The roots come first.
    pub fn describe(&self) -> String {
        list(self.0.iter().map(|((_, class), count)| match class {
            Some(class) => format!("{count} {class}"),
            None => gdextest_protocol::text::count(*count, "object"),
        }))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Amount {
    /// What each passing test made, by its position in the plan.
    pub by_test: BTreeMap<usize, Objects>,
    /// What attempts made that failed or may leak.
    pub excused: Objects,
    /// What was made outside the tests.
    pub outside: Objects,
    /// The engine does not say who made these.
    pub rids: RidCounts,
}

impl Amount {
    pub fn is_empty(&self) -> bool {
        self.objects() == 0 && self.rids.is_empty()
    }

    pub fn objects(&self) -> usize {
        let all = self.by_test.values().chain([&self.excused, &self.outside]);
        all.map(Objects::total).sum()
    }

    /// `baseline` is what a process leaks that runs no test.
    pub fn without(&self, baseline: &Self) -> Self {
        Self {
            outside: self.outside.without(&baseline.outside),
            rids: subtract(&self.rids, &baseline.rids),
            ..self.clone()
        }
    }

    pub fn made_by(&self, position: usize) -> Self {
        let made = self.by_test.get(&position).cloned();
        Self {
            by_test: made.map(|made| (position, made)).into_iter().collect(),
            ..Self::default()
        }
    }

    pub fn makes_root(&self, position: usize) -> bool {
        self.by_test.get(&position).is_some_and(Objects::has_root)
    }

    /// Whether these leaks, taken together, are at least as large.
    pub fn is_covered_by<'a>(&self, leaks: impl Iterator<Item = &'a Self>) -> bool {
        let (mut objects, mut rids) = (0, self.rids.clone());
        for leak in leaks {
            objects += leak.objects();
            rids = subtract(&rids, &leak.rids);
        }
        objects >= self.objects() && rids.is_empty()
    }

    /// The words for a test that alone leaked all of this.
    pub fn of_test(&self, position: usize) -> Failure {
        let leak = |kind, what: &str, list: String| {
            Failure::nowhere(kind, format!("leak: the test {what}: {list}"))
        };
        let (own, older) = (self.by_test.get(&position), &self.outside);
        match own {
            Some(own) => leak(
                Kind::Leak,
                "made objects that were never freed",
                own.describe(),
            ),
            None if older.is_empty() => leak(
                Kind::RidLeak,
                "made RIDs that were never freed",
                self.describe_rids(),
            ),
            None => leak(
                Kind::Leak,
                "kept objects that it had not made from being freed",
                older.describe(),
            ),
        }
    }

    /// The words for the objects that were made outside the tests.
    pub fn outside_leak(&self) -> Option<Failure> {
        let list = self.outside.describe();
        let message = format!("leak: objects that no test made were never freed: {list}");
        (!self.outside.is_empty()).then(|| Failure::nowhere(Kind::Leak, message))
    }

    /// The words for a program that leaked all of this.
    pub fn of_program(&self) -> Option<Failure> {
        let (kind, what, list) = match self.outside.is_empty() {
            true => (Kind::RidLeak, "RIDs", self.describe_rids()),
            false => (Kind::Leak, "objects", self.outside.describe()),
        };
        let message = format!("leak: {what} were never freed: {list}");
        (!self.is_empty()).then(|| Failure::nowhere(kind, message))
    }

    /// One for each type.
    pub fn rid_leaks(&self) -> Vec<Failure> {
        let leak = |(name, count)| {
            let message = format!("leak: RIDs were never freed: {count} of type {name}");
            Failure::nowhere(Kind::RidLeak, message)
        };
        self.rids.iter().map(leak).collect()
    }

    /// The words for a leak of no test. Its RIDs mostly belong to its objects, if it has any.
    pub fn of_no_test(&self) -> Vec<Failure> {
        let objects = self.outside_leak();
        objects.map_or_else(|| self.rid_leaks(), |objects| vec![objects])
    }

    fn describe_rids(&self) -> String {
        list((self.rids.iter()).map(|(name, count)| format!("{count} of type {name}")))
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn subtract<K: Ord + Clone>(
    from: &BTreeMap<K, usize>,
    taken: &BTreeMap<K, usize>,
) -> BTreeMap<K, usize> {
    let left = |(key, count): (&K, &usize)| {
        let left = count.saturating_sub(taken.get(key).copied().unwrap_or(0));
        (left > 0).then(|| (key.clone(), left))
    };
    from.iter().filter_map(left).collect()
}
