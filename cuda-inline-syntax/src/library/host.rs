//! What can be told about a name from a header that is not read.

use cuda_inline_model::{has_prefix, listed};

/// Whether it is one of the C library's common names that device code cannot have.
pub fn is_host_name(name: &str) -> bool {
    listed(
        "FILE stdin stdout stderr fopen fclose fread fwrite fflush fprintf snprintf sprintf puts \
         fputs perror exit abort rand srand drand48 getenv atoi atof strtod strlen strcmp calloc \
         realloc gettimeofday cout cerr endl",
        name,
    )
}

/// Whether it looks like one of the toolkit's many types and enumerators, which we do not list.
pub fn is_toolkit_name(name: &str) -> bool {
    let follows = |prefix| {
        name.strip_prefix(prefix)
            .and_then(|rest| rest.chars().next())
    };
    ["cuda", "curand"]
        .into_iter()
        .any(|prefix| follows(prefix).is_some_and(char::is_uppercase))
        || name.starts_with("CU")
        || name == "nvstd"
}

/// Whether a type of this name may be a number under another name, such as `off_t`, `GLuint` or
/// `Eigen::Index`. Any other is taken for a class or a handle, of which device code has no value.
pub fn may_be_number(name: &str) -> bool {
    let lower = name.to_lowercase();
    let starts = |prefixes: &str| has_prefix(prefixes, &lower);
    let ends = |suffixes: &str| suffixes.split(' ').any(|it| lower.ends_with(it));
    let is_handle = starts("cu nccl nv npp mpi_ pthread_") || ends("point constraint");
    let is_number = starts("int uint gl cl_ float streams streamo")
        || ends("_t type int long short char byte word bool float double real scalar index size")
        || name == "rep"
        || name.contains(|it: char| it.is_ascii_digit())
        || (name != "FILE" && name == name.to_uppercase());
    is_number && !is_handle
}

/// Whether the language or a toolkit header may call the user's function of this name.
pub fn is_called_by_libraries(name: &str) -> bool {
    listed(
        "begin end rbegin rend cbegin cend size data empty get swap iter_swap iter_move",
        name,
    )
}
