//! Dominators, by iteration over reverse post-order (Cooper, Harvey and Kennedy).

use cranelift_entity::SecondaryMap;

use crate::{Block, Body, Part, Region};

#[derive(Clone, Default)]
struct Node {
    /// From 1. Zero for a block that cannot be reached.
    post_order: usize,
    predecessors: Vec<Block>,
    parent: Option<Block>,
    /// The block's subtree of the dominator tree is numbered `first..first + size`.
    first: usize,
    size: usize,
    next_child: usize,
}

#[derive(Default)]
pub struct Dominance {
    nodes: SecondaryMap<Block, Node>,
}

impl Dominance {
    pub fn add_region(&mut self, body: &Body, region: Region) {
        let order = self.post_order(body, body.regions[region][0]);
        let (&entry, rest) = order.split_last().expect("the entry is reached");
        self.nodes[entry].parent = Some(entry);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in rest.iter().rev() {
                let known =
                    self.nodes[block].predecessors.iter().filter(|&&from| self.nodes[from].parent.is_some());
                let parent = known.copied().reduce(|a, b| self.common_dominator(a, b));
                changed |= std::mem::replace(&mut self.nodes[block].parent, parent) != parent;
            }
        }
        for &block in rest {
            let parent = self.parent(block);
            self.nodes[parent].size += self.nodes[block].size;
        }
        self.nodes[entry].next_child = 1;
        for &block in rest.iter().rev() {
            let (parent, first) = (self.parent(block), self.nodes[self.parent(block)].next_child);
            self.nodes[parent].next_child += self.nodes[block].size;
            (self.nodes[block].first, self.nodes[block].next_child) = (first, first + 1);
        }
    }

    /// Every block dominates one that cannot be reached.
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        let (a, b) = (&self.nodes[a], &self.nodes[b]);
        b.post_order == 0 || (a.first..a.first + a.size).contains(&b.first)
    }

    fn post_order(&mut self, body: &Body, entry: Block) -> Vec<Block> {
        let (mut order, mut stack) = (Vec::new(), vec![(entry, false)]);
        while let Some((block, finished)) = stack.pop() {
            if finished {
                order.push(block);
                self.nodes[block].post_order = order.len();
            } else if std::mem::replace(&mut self.nodes[block].size, 1) == 0 {
                stack.push((block, true));
                let terminator = body.terminator(block).expect("terminators are checked first");
                body.ops[terminator].kind.parts(&mut |part| {
                    if let Part::Successor(to) = part {
                        self.nodes[to].predecessors.push(block);
                        stack.push((to, false));
                    }
                });
            }
        }
        order
    }

    fn parent(&self, block: Block) -> Block {
        self.nodes[block].parent.expect("a processed block has a dominator")
    }

    fn common_dominator(&self, mut a: Block, mut b: Block) -> Block {
        while a != b {
            if self.nodes[a].post_order < self.nodes[b].post_order {
                a = self.parent(a)
            } else {
                b = self.parent(b)
            }
        }
        a
    }
}
