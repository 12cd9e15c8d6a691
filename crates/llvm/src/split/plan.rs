//! Decides which part defines each function, and what else a part has to see in order to inline as the whole
//! module would.
//!
//! A function that only one other calls stays with its caller. Every part that calls a small function gets its
//! body. The rest is dealt out in the order of the source.

/// A function that has a body.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// In instructions.
    pub size: usize,
    /// The functions that call this one, and could inline it.
    pub callers: Vec<usize>,
    /// The functions that refer to it in any other way.
    pub holders: Vec<usize>,
    /// A variable or another file may refer to it.
    pub is_public: bool,
    /// Another file defines it, and the body is only for inlining.
    pub is_foreign: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// The part defines it, and nobody else refers to this definition.
    Local,
    /// The part defines it for all.
    Shared,
    /// The part has its body, only to inline it.
    Imported,
    Declared,
}

pub struct Plan {
    /// By part and function.
    pub roles: Vec<Vec<Role>>,
}

/// Divides items into at most `count` runs of about equal size, and gives each item's run.
fn divide(sizes: &[usize], count: usize) -> Vec<usize> {
    let (mut left, mut part, mut filled) = (sizes.iter().sum::<usize>(), 0, 0);
    let place = |&size: &usize| {
        if part + 1 < count && size > 0 && filled > 0 && (2 * filled + size) * (count - part) > 2 * left {
            (left, part, filled) = (left - filled, part + 1, 0);
        }
        filled += size;
        part
    };
    sizes.iter().map(place).collect()
}

fn part_count(homes: &[usize]) -> usize {
    homes.last().map_or(1, |last| last + 1)
}

impl Plan {
    /// For functions that will not be inlined any more.
    pub fn apart(sizes: &[usize], count: usize) -> Plan {
        let homes = divide(sizes, count);
        let roles = |part| {
            homes.iter().map(|&home| if home == part { Role::Shared } else { Role::Declared }).collect()
        };
        Plan { roles: (0..part_count(&homes)).map(roles).collect() }
    }

    /// Gives every part the body of a function. If nothing needs its address, each has a copy of its own.
    pub fn lend(&mut self, function: usize, is_copied: bool) {
        for role in self.roles.iter_mut().map(|roles| &mut roles[function]) {
            if is_copied {
                *role = Role::Local;
            } else if *role == Role::Declared {
                *role = Role::Imported;
            }
        }
    }

    /// A function is small if it has at most `small` instructions, with all that only it calls.
    pub fn for_inlining(functions: &[Function], count: usize, small: usize) -> Plan {
        let all = || 0..functions.len();
        let (owners, weights) = gather(functions);
        let is_lent = |id: usize| functions[id].is_foreign || weights[id] <= small;
        // Nothing needs its address, so each part that does not inline it keeps a copy.
        let is_copied = |id: usize| {
            let function = &functions[id];
            is_lent(id) && !function.is_public && function.holders.is_empty()
        };
        let has_home = |id: usize| !functions[id].is_foreign && !is_copied(id);
        let sizes: Vec<_> =
            all().map(|id| if owners[id] == id && has_home(id) { weights[id] } else { 0 }).collect();
        let runs = divide(&sizes, count);
        let home = |id: usize| has_home(id).then_some(runs[owners[id]]);

        let mut callees = vec![Vec::new(); functions.len()];
        all().for_each(|id| functions[id].callers.iter().for_each(|&caller| callees[caller].push(id)));
        let bodies = |part| {
            let mut seen: Vec<_> = all().map(|id| home(id) == Some(part)).collect();
            let mut pending: Vec<_> = all().filter(|&id| seen[id]).collect();
            while let Some(id) = pending.pop() {
                let lent = callees[id].iter().filter(|&&callee| is_lent(callee));
                pending.extend(lent.filter(|&&callee| !std::mem::replace(&mut seen[callee], true)));
            }
            seen
        };
        let bodies: Vec<_> = (0..part_count(&runs)).map(bodies).collect();
        let role = |part: usize, id: usize| {
            let function = &functions[id];
            let is_used_by =
                |other: usize| function.callers.iter().chain(&function.holders).any(|&it| bodies[other][it]);
            let is_shared =
                || function.is_public || (0..bodies.len()).any(|other| other != part && is_used_by(other));
            match home(id) {
                _ if !bodies[part][id] => Role::Declared,
                Some(home) if home == part && is_shared() => Role::Shared,
                Some(home) if home == part => Role::Local,
                _ if is_copied(id) => Role::Local,
                _ => Role::Imported,
            }
        };
        Plan { roles: (0..bodies.len()).map(|part| all().map(|id| role(part, id)).collect()).collect() }
    }

    /// The instructions that each part has to optimise.
    pub fn loads(&self, functions: &[Function]) -> Vec<usize> {
        let load = |roles: &Vec<Role>| {
            let bodies = roles.iter().zip(functions).filter(|(role, _)| **role != Role::Declared);
            bodies.map(|(_, function)| function.size).sum()
        };
        self.roles.iter().map(load).collect()
    }
}

/// Follows the chains of only callers. Gives the function at the top of each one's chain, and each one's size
/// with all below it.
fn gather(functions: &[Function]) -> (Vec<usize>, Vec<usize>) {
    let only_caller = |id: usize| {
        let function = &functions[id];
        let caller = function.callers.iter().copied().find(|&caller| caller != id)?;
        let is_only = function.callers.iter().all(|&other| other == caller || other == id);
        let is_private = !function.is_public && function.holders.is_empty();
        (is_only && is_private && !functions[caller].is_foreign).then_some(caller)
    };
    let parents: Vec<_> = (0..functions.len()).map(only_caller).collect();
    let mut children = vec![0; functions.len()];
    parents.iter().flatten().for_each(|&parent| children[parent] += 1);
    let mut weights: Vec<_> = functions.iter().map(|function| function.size).collect();
    // Callees come before their callers. A cycle never comes, and each function on it is its own top.
    let mut order: Vec<_> = (0..functions.len()).filter(|&id| children[id] == 0).collect();
    let mut next = 0;
    while let Some(&id) = order.get(next) {
        next += 1;
        if let Some(parent) = parents[id] {
            weights[parent] += weights[id];
            children[parent] -= 1;
            order.extend((children[parent] == 0).then_some(parent));
        }
    }
    let mut owners: Vec<_> = (0..functions.len()).collect();
    for &id in order.iter().rev() {
        owners[id] = parents[id].map_or(id, |parent| owners[parent]);
    }
    (owners, weights)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const COUNT: usize = 24;

    fn function() -> impl Strategy<Value = Function> {
        let users = |most| prop::collection::vec(0..COUNT, 0..most);
        let holders = prop_oneof![4 => users(1), 1 => users(3)];
        (1..100usize, users(4), holders, 0..10).prop_map(|(size, callers, holders, kind)| Function {
            size,
            callers,
            holders,
            is_public: kind < 3,
            is_foreign: kind == 0,
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn every_reference_finds_one_definition(
            functions in prop::collection::vec(function(), COUNT), count in 1..6usize, small in 0..150usize,
        ) {
            let Plan { roles } = Plan::for_inlining(&functions, count, small);
            prop_assert!(roles.len() <= count);
            for (id, function) in functions.iter().enumerate() {
                let with = |role| roles.iter().filter(|part| part[id] == role).count();
                let (shared, local) = (with(Role::Shared), with(Role::Local));
                if function.is_foreign {
                    prop_assert_eq!(shared + local, 0);
                    continue;
                }
                let mut users = function.callers.iter().chain(&function.holders);
                let is_wanted = users.any(|&user| roles.iter().any(|part| part[user] != Role::Declared && part[id] != Role::Local));
                prop_assert!(shared <= 1 && (shared == 1 || !(is_wanted || function.is_public)));
                prop_assert!(function.holders.is_empty() || shared + local == 1, "it has one address");
            }
        }
    }

    #[test]
    fn runs_are_even_and_none_is_empty() {
        assert_eq!(divide(&[5, 5, 5, 5], 2), [0, 0, 1, 1]);
        assert_eq!(divide(&[100, 1, 1, 0], 4), [0, 1, 2, 2]);
        assert_eq!(divide(&[0, 0, 7], 4), [0, 0, 0]);
    }
}
