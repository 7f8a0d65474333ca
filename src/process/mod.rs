//! Child processes that never outlive their purpose.
