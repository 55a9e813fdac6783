//! Seeded programs in which host and device declarations compete for a name.
//!
//! A program is a few contests. Each declares rivals for one name, in a random order and with
//! random marks, bodies and scopes, and then has the kernel say which of them won. Every program
//! is one that nvcc builds and that needs nothing which NVRTC lacks, so none may be refused.
use crate::random::Random;

impl Random {
    /// From none to all of the choices, in any order.
    fn some<T: Copy>(&mut self, choices: &[T]) -> Vec<T> {
        let mut rest = choices.to_vec();
        let count = self.below(rest.len() + 1);
        let take = |_| rest.swap_remove(self.below(rest.len()));
        (0..count).map(take).collect()
    }

    /// `choices` in any order and number, with a host's statement for each `HOST`.
    fn text(&mut self, choices: &[&str]) -> String {
        let chosen = self.some(choices).into_iter();
        let fill = |it: &str| it.replace("HOST", self.pick(HOST_STATEMENTS)) + "\n";
        chosen.map(fill).collect()
    }
}

const HOST_STATEMENTS: &[&str] = &[
    "",
    "int unused = 1; (void)unused;",
    "std::string text(3, 'x');",
    "fflush(stdout);",
    "if (rand() < 0) throw 1;",
    "cudaDeviceSynchronize();",
];

/// Declarations, and expressions whose values depend on which of them win. `@` is a name that no
/// other contest has.
struct Contest {
    declarations: String,
    questions: Vec<String>,
}

const CONTESTS: &[fn(&mut Random) -> Contest] =
    &[overloads, members, hiding, specialisations, implicit_calls];

pub fn program(seed: u64) -> String {
    let mut random = Random(seed);
    let mut text = "#include <cstdio>\n#include <cstdlib>\n#include <string>\n\
        #include <type_traits>\n#include <vector>\n"
        .to_owned();
    let mut questions = Vec::new();
    for number in 0..8 {
        let contest = random.pick(CONTESTS)(&mut random);
        let name = format!("{}{number}", random.pick(&["size", "Item", "get_", "n"]));
        let (open, close) = random.pick(&[
            ("", ""),
            ("namespace {", "}"),
            ("namespace outer_@ {", "} using namespace outer_@;"),
            ("inline namespace v_@ {", "}"),
        ]);
        text += &format!("{open}\n{}{close}\n", contest.declarations).replace('@', &name);
        questions.extend(contest.questions.iter().map(|it| it.replace('@', &name)));
    }
    text += "__global__ void k(double* out) {\n";
    for question in questions {
        text += &format!("    *out++ = {question};\n");
    }
    text + "}\n"
}

fn contest(declarations: String, questions: &[&str]) -> Contest {
    Contest {
        declarations,
        questions: questions.iter().map(|it| it.to_string()).collect(),
    }
}

/// Host overloads win where the call is not evaluated, and device ones where it is.
fn overloads(random: &mut Random) -> Contest {
    let rivals = random.text(&[
        "__device__ int @(short) { return 2; }",
        "__host__ __device__ inline int @(double) { return 3; }",
        "template <class T> __device__ int @(T*) { return 4; }",
        "static char @(long) { HOST return 5; }",
        "__host__ inline short @(float) { HOST return 6; }",
        "template <class T> long long @(T**) { HOST return 7; }",
        "std::string @(const std::string& text) { return text; }",
        "char @(const std::vector<int>&, int = rand()) { HOST return 8; }",
        "void @(FILE*, int) { HOST }",
    ]);
    contest(
        format!("template <class T> __device__ int @(T) {{ return 1; }}\n{rivals}"),
        &[
            "@(short(1)) + 10 * @(1.0) + 100 * @((int*)0) + 1000 * @('x')",
            "sizeof(@(1L)) + 10 * sizeof(@(1.f)) + 100 * sizeof(decltype(@((int**)0)))",
        ],
    )
}

/// Host members decide a class's layout and traits.
fn members(random: &mut Random) -> Contest {
    let members = random.text(&[
        "@() { HOST }",
        "explicit @(const std::string&) { HOST }",
        "@(int, FILE* = stdout) { HOST }",
        "~@() { HOST }",
        "@& operator=(const @&) { HOST return *this; }",
        "virtual void print(std::string&) const { HOST }",
        "int rows() const { HOST return 1; }",
        "__host__ operator bool() const { HOST return true; }",
        "static std::string label;",
        "using list = std::vector<int>;",
        "__device__ int get() const { return count; }",
    ]);
    contest(
        format!(
            "struct @ {{ long long key; int count;\n{members}}};
             struct Derived@ : @ {{ int tag; }};
             template <class T> __device__ auto rows_@(T* it) -> decltype(it->rows(), short());
             __device__ char rows_@(...);\n"
        ),
        &[
            "sizeof(@) + 100 * sizeof(Derived@)",
            "sizeof(rows_@((@*)0))",
            "std::is_trivially_copyable<@>::value + 2 * __is_polymorphic(@) \
             + 4 * std::is_convertible<@, bool>::value + 8 * __is_constructible(@, int) \
             + 16 * __is_constructible(@) + 32 * __is_constructible(@, const char*)",
        ],
    )
}

/// Whatever an inner scope declares hides the outer name.
fn hiding(random: &mut Random) -> Contest {
    let inner = random.pick(&[
        "float @[16];",
        "static double @ = rand();",
        "short @[] = {1, 2, 3};",
        "int other_@ = 1, *@ = &other_@;",
        "const char @[5] = {};",
        "extern long long @[3];",
        "typedef double @[5];",
        "struct @ { char bytes[7]; void print() { fflush(stdout); } };",
        "enum : char { @ };",
        "enum : short { @ = cudaRoundZero };",
        "constexpr short @ = cudaRoundMode::cudaRoundPosInf;",
        "",
    ]);
    let (open, close) = random.pick(&[("", ""), ("namespace deeper {", "}")]);
    contest(
        format!(
            "constexpr int @ = 4;
             namespace in_@ {{ {inner}
             {open} __device__ int bytes() {{ return sizeof(@); }} {close}
             {} }}\n",
            if open.is_empty() {
                ""
            } else {
                "using deeper::bytes;"
            }
        ),
        &["in_@::bytes()"],
    )
}

/// A specialisation for the device's types wins, and one for the host's changes nothing.
fn specialisations(random: &mut Random) -> Contest {
    let rivals = random.text(&[
        "template <> struct @<float> { static constexpr int n = 2; void run() { HOST } };",
        "template <class T> struct @<T*> { static constexpr int n = 3; using as = std::string; };",
        "template <> struct @<char> { static constexpr int n = 4 + cudaRoundZero; };",
        "template <> struct @<std::string> { static constexpr int n = 5; };",
        "template <class T> struct @<std::vector<T>> { std::vector<T> all; };",
        "template <> int lanes_@<float>(float) { return 6; }",
        "template <> __device__ int lanes_@(char) { return 7; }",
        "template <> constexpr int scale_@<float> = 8;",
        "template <> constexpr int scale_@<char> = cudaRoundMode::cudaRoundMinInf;",
        "template <> constexpr int scale_@<std::string> = 9;",
    ]);
    contest(
        format!(
            "template <class T> struct @ {{ static constexpr int n = 1; }};
             template <class T> __device__ int lanes_@(T) {{ return 1; }}
             template <class T> constexpr int scale_@ = 1;\n{rivals}"
        ),
        &[
            "@<float>::n + 10 * @<int*>::n + 100 * @<char>::n",
            "lanes_@(1.f) + 10 * lanes_@('x') + 100 * scale_@<float> + 1000 * scale_@<char>",
        ],
    )
}

/// Operators, range-for and argument-dependent lookup find functions that the kernel never names.
fn implicit_calls(random: &mut Random) -> Contest {
    let rivals = random.text(&[
        "__device__ int operator+(const Full&, int) { return 2; }",
        "char operator-(const Full&, int) { HOST return 3; }",
        "std::string operator+(const Full&, const std::string& text) { return text; }",
        "__device__ const int* begin(const Full& it) { return it.values + 1; }",
        "__device__ int weigh(const Full&) { return 4; }",
        "void weigh(const Full&, std::string&) { HOST }",
    ]);
    contest(
        format!(
            "namespace of_@ {{
             struct Base {{ int values[3]; }};
             struct Full : Base {{}};
             __device__ int operator+(const Base&, int) {{ return 1; }}
             __device__ int operator-(const Base&, int) {{ return 1; }}
             __device__ const int* begin(const Base& it) {{ return it.values; }}
             __device__ const int* end(const Base& it) {{ return it.values + 3; }}
             __device__ int weigh(const Base&) {{ return 1; }}\n{rivals}}}
             template <class T> __device__ int @(T it) {{
                 int sum = 10 * (it + 1) + 100 * sizeof(it - 1) + 1000 * weigh(it);
                 for (int value : it) sum += value;
                 return sum;
             }}\n"
        ),
        &["@(of_@::Full{{{1, 2, 4}}})"],
    )
}
