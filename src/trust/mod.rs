//! Who wrote an entry, and evidence for those who have no clone.
