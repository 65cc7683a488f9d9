- input: Where is "Middlemarch"?
  expected: E2
  calls: [{name: find_book, arguments: {title: Middlemarch}}]
- input: I am looking for "Dracula".
  expected: S1
  calls: [{name: find_book, arguments: {title: Dracula}}]
- input: Do you have "Emma"?
  expected: no book
  calls: [{name: find_book, arguments: {title: Emma}}]
