import pytest

from evo.edits import functions

PYTHON = """\
class Cart:
    @property
    def total(self):
        def add(): ...
\f
if True:
    async def load(): ...
"""
RUST = """\
impl<T: Clone> fmt::Display for Cart<T> {
    #[inline]
    fn fmt<'a>(&'a self, f: impl Fn(u8) -> [u8; 2]) -> Result<(), E> {
        if x { write!(f, "}{}", '{') } // }
    }
}
trait Priced { fn price(&self) -> u8; }
fn main<T>()
where
    T: Copy,
{
    let cart = Cart { n: 1 };
}
"""
TYPESCRIPT = """\
export class Cart extends Base<T> {
  @logged()
  async total(a: { b: number }): Promise<{ c: number }> {
    for (const x of a) { if (/[}]/.test(`${x}}`)) { continue } }
  }
}
export const check = (email: string): boolean => {
  switch (a) { case 1: { b() } }
  return items.map((x) => { return x })
}
function* ids<T>() {}
"""
JSX = """\
function Empty() {
  return <p>Don't wait</p>
}
function Gone() {
  return <p>It isn't here</p>
}
"""
GO = """\
func (c *Cart) Total(n int) (int, error) {
\tif ok(n) { return `}` }
}
type A struct { f func(int) }
func Any[T any](x T) interface{} {
\tgo func() { }()
}
"""
C = """\
#include <stdio.h>
struct point { int x; };
static int *
find(struct point *p)
{
    while (p) { puts("}"); }
}
"""
JAVA = """\
public class Cart {
    @Override
    public int total(List<Item> items) throws IOException {
        try (var a = b()) { new Thread() { }; } catch (E e) { }
    }
}
"""


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", PYTHON, [("Cart.total", 2, 4), ("Cart.total.add", 4, 4), ("load", 7, 7)]),
        ("a.rs", RUST, [("Cart.fmt", 2, 5), ("main", 8, 13)]),
        ("a.ts", TYPESCRIPT, [("Cart.total", 2, 5), ("check", 7, 10), ("ids", 11, 11)]),
        ("a.tsx", JSX, [("Empty", 1, 3), ("Gone", 4, 6)]),
        ("a.go", GO, [("Cart.Total", 1, 3), ("Any", 5, 7)]),
        ("a.c", C, [("find", 3, 7)]),
        ("A.java", JAVA, [("Cart.total", 2, 5)]),
        ("a.py", "def f(:\n", []),
        ("a.rs", "fn f() { (}\n", []),
        ("a.rs", "fn f() {}}\n", []),
        ("a.txt", "def f(): ...\n", []),
    ],
    ids=lambda value: str(value)[:6],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_functions_are_found_with_their_names_and_lines(path, text, expected, ending):
    assert [
        (each.name, each.start, each.end) for each in functions(path, text.replace("\n", ending))
    ] == expected
