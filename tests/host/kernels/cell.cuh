#error "this is not the file that the other crate included"
