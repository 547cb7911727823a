"""Each sample is a fix. A line starts with - if it is removed, and with + if it is added.
Lines marked - or ! are the faulty ones, and ~ is removed without being faulty."""

import pytest

from fix_commits.faults import faulty_lines

SAMPLES = {
    "python: a change marks the whole statement, but no comment or docstring": """
 def total(cart):
~    '''Adds.'''
+    '''Adds up.'''
~    # Sum.
!    return sum(
-        cart[1:],
+        cart,
!    )
""",
    "python: an addition marks both sides, but not the next function": """
 def empty(cart):
     cart.log()
!    cart.items = []
+    cart.total = 0
 def other():
     pass
""",
    "python: a statement moves out of a block": """
 def f(a):
     if a:
         a += 1
-        return a
+    return a
""",
    "python: a new import or method marks nothing": """
+import os
 class Cart:
     def a(self):
         return 1
+    def b(self):
+        return os.sep
""",
    "javascript: a pattern may hold brackets, and a callback has statements": """
 const open = /[(/]"/;
 items.forEach((item) => {
!  seen.add(item);
+  count++;
!  show({
!    item,
!  });
 });
""",
    "javascript: a long table is not all faulty": "\n!const rules = {\n"
    + "   a: 1,\n" * 12
    + "-  b: /x/,\n+  b: /y/,\n };\n",
    "go: a literal is part of its statement": """
 func New(n int) *Cart {
     if n > 0 {
!        return &Cart{
-            size: n - 1,
+            size: n,
!        }
     }
     return nil
 }
""",
    "rust: a guard at the top marks the first statement, and not the header": """
 fn first<'a>(text: &'a str) -> Option<char> {
+    if text == "(" {
+        return None;
+    }
!    text.chars()
!        .next()
 }
""",
    "c: braces on lines of their own are passed over": """
 int size(list *l)
 {
     if (!l)
     {
!        return 0;
     }
+    l->read = 1;
!    return l->size; /* ( */
 }
""",
    "java: a changed condition marks only the header": """
 class Cart {
     int size() throws IOException {
-        if (a > 0
+        if (a >= 0
!                && b) {
             return 1;
         }
     }
 }
""",
}


@pytest.mark.parametrize("name", SAMPLES)
def test_labels(name: str) -> None:
    lines = SAMPLES[name].strip("\n").split("\n")
    buggy = [line for line in lines if line[0] != "+"]
    fixed = [line for line in lines if line[0] not in "-~"]
    before, after = ("\n".join(line[1:] for line in text) for text in (buggy, fixed))
    marked = [number for number, line in enumerate(buggy, 1) if line[0] in "-!"]
    assert faulty_lines(before, after, name.split(":")[0]) == marked
