//! A map from handles to numbers whose readers take no lock and write to no shared memory.
//!
//! It is an open-addressed table behind a sequence counter. A reader that overlaps a removal or a growth, which
//! move entries, looks again. Outgrown tables are kept for readers still in them; together they are smaller than
//! the current one.

use parking_lot::Mutex;
use std::sync::atomic::{AtomicPtr, AtomicU64, Ordering::*, fence};

/// With fewer, a lookup misses its first slot too often to be predicted.
const SLOTS_AN_ENTRY: usize = 4;

#[derive(Default)]
struct Slot {
    key: AtomicU64,
    value: AtomicU64,
}

struct Table(Box<[Slot]>);

#[derive(Default)]
struct Owned {
    #[allow(clippy::vec_box, reason = "readers hold pointers to the tables")]
    tables: Vec<Box<Table>>,
    entries: usize,
}

/// Keys are never zero.
#[derive(Default)]
#[repr(align(64))]
pub struct HandleMap {
    sequence: AtomicU64,
    current: AtomicPtr<Table>,
    owned: Mutex<Owned>,
}

impl Table {
    #[inline(always)]
    fn home(&self, key: u64) -> usize {
        (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & (self.0.len() - 1)
    }

    #[inline(always)]
    fn slot(&self, index: usize) -> &Slot {
        // SAFETY: the table's length is a power of two.
        unsafe { self.0.get_unchecked(index & (self.0.len() - 1)) }
    }

    /// The place of `key`, or of the empty slot where it would go.
    #[inline(always)]
    fn find(&self, key: u64) -> (usize, bool) {
        let mut index = self.home(key);
        loop {
            match self.slot(index).key.load(Acquire) {
                found if found == key => return (index, key != 0),
                0 => return (index, false),
                _ => index = (index + 1) & (self.0.len() - 1),
            }
        }
    }

    fn set(&self, index: usize, key: u64, value: u64) {
        self.0[index].value.store(value, Relaxed);
        self.0[index].key.store(key, Release);
    }
}

impl HandleMap {
    #[inline(always)]
    fn table(&self) -> Option<&Table> {
        // SAFETY: the pointer is null or points into `owned`, whose tables live as long as the map.
        unsafe { self.current.load(Acquire).as_ref() }
    }

    pub const fn new() -> Self {
        let owned = Mutex::new(Owned { tables: Vec::new(), entries: 0 });
        HandleMap { sequence: AtomicU64::new(0), current: AtomicPtr::new(std::ptr::null_mut()), owned }
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<u64> {
        self.try_get(key).or_else(|| self.search(key))
    }

    /// Also gives nothing while another thread moves entries. It makes no call, so its caller saves no registers.
    #[inline(always)]
    pub fn try_get(&self, key: u64) -> Option<u64> {
        let (before, table) = (self.sequence.load(Acquire), self.table()?);
        let (index, true) = table.find(key) else { return None };
        let value = table.slot(index).value.load(Relaxed);
        fence(Acquire);
        (self.sequence.load(Relaxed) == before & !1).then_some(value)
    }

    #[cold]
    #[inline(never)]
    fn search(&self, key: u64) -> Option<u64> {
        loop {
            let before = self.sequence.load(Acquire);
            let table = self.table()?;
            let (index, found) = table.find(key);
            let value = table.0[index].value.load(Relaxed);
            fence(Acquire);
            if before & 1 == 0 && self.sequence.load(Relaxed) == before {
                return found.then_some(value);
            }
            std::thread::yield_now();
        }
    }

    fn rearrange(&self, change: impl FnOnce()) {
        self.sequence.fetch_add(1, Relaxed);
        fence(Release);
        change();
        self.sequence.fetch_add(1, Release);
    }

    pub fn insert(&self, key: u64, value: u64) {
        let mut owned = self.owned.lock();
        let capacity = self.table().map_or(0, |table| table.0.len());
        if owned.entries * SLOTS_AN_ENTRY >= capacity {
            let larger = Box::new(Table((0..(capacity * 2).max(16)).map(|_| Slot::default()).collect()));
            for slot in self.table().iter().flat_map(|table| &table.0).filter(|slot| slot.key.load(Relaxed) != 0) {
                let key = slot.key.load(Relaxed);
                larger.set(larger.find(key).0, key, slot.value.load(Relaxed));
            }
            owned.tables.push(larger);
            let newest = std::ptr::from_ref::<Table>(&owned.tables[owned.tables.len() - 1]);
            self.rearrange(|| self.current.store(newest.cast_mut(), Release));
        }
        if let Some(table) = self.table() {
            let (index, found) = table.find(key);
            owned.entries += usize::from(!found);
            table.set(index, key, value);
        }
    }

    pub fn remove(&self, key: u64) -> Option<u64> {
        let mut owned = self.owned.lock();
        let table = self.table()?;
        let (mut hole, true) = table.find(key) else { return None };
        let (value, mask) = (table.0[hole].value.load(Relaxed), table.0.len() - 1);
        owned.entries -= 1;
        self.rearrange(|| {
            let mut index = (hole + 1) & mask;
            while let later @ 1.. = table.0[index].key.load(Relaxed) {
                if index.wrapping_sub(table.home(later)) & mask >= index.wrapping_sub(hole) & mask {
                    table.set(hole, later, table.0[index].value.load(Relaxed));
                    hole = index;
                }
                index = (index + 1) & mask;
            }
            table.set(hole, 0, 0);
        });
        Some(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashMap;

    #[test]
    fn lasting_entries_stay_readable_while_others_come_and_go() {
        let (map, done) = (HandleMap::default(), std::sync::atomic::AtomicBool::new(false));
        (1..=50).for_each(|key| map.insert(key << 20, key));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !done.load(Relaxed) {
                    (1..=50).for_each(|key| assert_eq!(map.get(key << 20), Some(key)));
                }
            });
            let (mut model, mut state) = (HashMap::new(), 1u64);
            for step in 0..200_000 {
                state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
                let key = (state >> 54) * 8 + 1;
                assert_eq!(map.remove(key), model.remove(&key));
                if state >> 40 & 1 == 0 {
                    map.insert(key, step);
                    model.insert(key, step);
                }
            }
            done.store(true, Relaxed);
        });
        assert!(map.table().unwrap().0.len() <= 8192);
    }
}
