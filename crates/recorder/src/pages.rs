//! Asks the kernel which pages were written: userfaultfd's asynchronous write protection with `PAGEMAP_SCAN`.
//!
//! It needs Linux 6.7, and neither a signal handler nor a privilege. The kernel resolves the faults itself, so a
//! `read()` into watched memory works.

use std::fs::File;
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

const UFFD_USER_MODE_ONLY: libc::c_int = 1;
const UFFD_API: u64 = 0xaa;
const UFFD_FEATURE_WP_UNPOPULATED: u64 = 1 << 13;
const UFFD_FEATURE_WP_ASYNC: u64 = 1 << 15;
const UFFDIO_API: u32 = 0xc018_aa3f;
const UFFDIO_REGISTER: u32 = 0xc020_aa00;
const UFFDIO_REGISTER_MODE_WP: u64 = 2;
const UFFDIO_WRITEPROTECT: u32 = 0xc018_aa06;
const UFFDIO_WRITEPROTECT_MODE_WP: u64 = 1;
const PAGEMAP_SCAN: u32 = 0xc060_6610;
const PM_SCAN_WP_MATCHING: u64 = 1;
const PM_SCAN_CHECK_WPASYNC: u64 = 2;
const PAGE_IS_WRITTEN: u64 = 2;

#[repr(C)]
#[derive(Default)]
struct ScanArguments {
    size: u64,
    flags: u64,
    start: u64,
    end: u64,
    walk_end: u64,
    regions: u64,
    region_capacity: u64,
    max_pages: u64,
    category_inverted: u64,
    category_mask: u64,
    category_anyof_mask: u64,
    return_mask: u64,
}

pub struct PageWatcher {
    faults: OwnedFd,
    pagemap: File,
}

fn ioctl<T>(file: &impl AsRawFd, request: u32, argument: &mut T) -> Option<usize> {
    assert_eq!(size_of::<T>(), request as usize >> 16 & 0x3fff);
    // SAFETY: the argument has the size that the request states, and holds only integers.
    usize::try_from(unsafe { libc::ioctl(file.as_raw_fd(), request as _, std::ptr::from_mut(argument)) }).ok()
}

impl PageWatcher {
    /// Gives nothing where the kernel or a sandbox does not allow it.
    pub fn new() -> Option<Self> {
        // SAFETY: the call takes only flags, and the descriptor that it returns is ours.
        let faults = unsafe {
            let descriptor = libc::syscall(libc::SYS_userfaultfd, libc::O_CLOEXEC | UFFD_USER_MODE_ONLY);
            (descriptor >= 0).then(|| OwnedFd::from_raw_fd(descriptor as _))?
        };
        ioctl(&faults, UFFDIO_API, &mut [UFFD_API, UFFD_FEATURE_WP_ASYNC | UFFD_FEATURE_WP_UNPOPULATED, 0])?;
        Some(PageWatcher { faults, pagemap: File::open("/proc/self/pagemap").ok()? })
    }

    /// Starts to watch whole pages of anonymous memory. Unmapping them ends it.
    pub(crate) fn watch(&self, addresses: Range<u64>) -> Option<()> {
        let length = addresses.end - addresses.start;
        ioctl(&self.faults, UFFDIO_REGISTER, &mut [addresses.start, length, UFFDIO_REGISTER_MODE_WP, 0])?;
        ioctl(&self.faults, UFFDIO_WRITEPROTECT, &mut [addresses.start, length, UFFDIO_WRITEPROTECT_MODE_WP]).map(drop)
    }

    /// Lets pages be written without a fault. They count as written from now on.
    pub(crate) fn expect_writes(&self, addresses: Range<u64>) {
        ioctl(&self.faults, UFFDIO_WRITEPROTECT, &mut [addresses.start, addresses.end - addresses.start, 0]);
    }

    /// Reports the pages written since they were last reported. After a failure, any of them may have been.
    pub(crate) fn take_written(&self, mut addresses: Range<u64>, mut report: impl FnMut(Range<u64>)) -> Option<()> {
        let mut regions = [[0u64; 3]; 128];
        while !addresses.is_empty() {
            let mut scan = ScanArguments {
                size: size_of::<ScanArguments>() as u64,
                flags: PM_SCAN_WP_MATCHING | PM_SCAN_CHECK_WPASYNC,
                start: addresses.start,
                end: addresses.end,
                regions: regions.as_mut_ptr() as u64,
                region_capacity: regions.len() as u64,
                category_mask: PAGE_IS_WRITTEN,
                return_mask: PAGE_IS_WRITTEN,
                ..ScanArguments::default()
            };
            let count = ioctl(&self.pagemap, PAGEMAP_SCAN, &mut scan)?;
            regions[..count].iter().for_each(|&[start, end, _]| report(start..end));
            addresses.start = scan.walk_end;
        }
        Some(())
    }
}
