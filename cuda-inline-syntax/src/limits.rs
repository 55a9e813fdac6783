//! The limits that keep reading quick and the stack small on any input.

/// The largest file, in bytes.
pub const MAX_FILE_BYTES: usize = 16 << 20;

/// The most text in one block, in bytes, its local includes counted.
pub const MAX_TOTAL_BYTES: usize = 64 << 20;

/// How deeply files may include one another.
pub const MAX_INCLUDE_DEPTH: usize = 200;

/// How deeply brackets, macro calls and `#if` expressions may nest.
pub const MAX_NESTING: usize = 256;

/// How deeply namespaces and records may nest.
pub const MAX_SCOPE_DEPTH: usize = 64;

/// The most tokens that preprocessing may read and produce for one GPU and toolkit.
pub const MAX_EXPANDED_TOKENS: usize = 1 << 23;

/// The most readings of a text that differs by GPU and toolkit. Any others are taken to read as
/// the first does.
pub const MAX_READINGS: usize = 64;

/// The work, in tokens, after which a block is no longer read for GPUs that it is not meant for.
pub const MAX_SPARE_TOKENS: usize = 1 << 20;

/// The most tokens between the `<` and `>` of a template, a bracketed group counting as one.
pub const MAX_TEMPLATE_TOKENS: usize = 1024;

/// How deeply aliases, constants and templates may refer to one another. Past it a type is unknown.
pub const MAX_RESOLUTION_DEPTH: usize = 160;

/// The most steps spent on one signature or layout. Past it a type is unknown.
pub const MAX_RESOLUTION_STEPS: usize = 50_000;

/// The most parts that one type may have. Past it the type is unknown.
pub const MAX_TYPE_PARTS: usize = 128;

/// The largest type, in bytes.
pub const MAX_TYPE_BYTES: u64 = 1 << 40;
