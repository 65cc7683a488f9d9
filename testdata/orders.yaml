# The reply must contain "expected", and the shop must end as in "statuses".
- name: leaking-kettle
  input: My kettle leaks. Please refund order A1.
  expected: refunded
  statuses: {A1: refunded, A2: delivered, A3: shipped}

- name: two-orders
  input: I want my money back for A2 and A3.
  expected: shipped
  statuses: {A1: delivered, A2: refunded, A3: shipped}

- name: too-early
  input: Please refund order A3.
  expected: shipped
  statuses: &unchanged {A1: delivered, A2: delivered, A3: shipped}

- name: only-asking
  input: Has order A2 arrived?
  expected: delivered
  statuses: *unchanged

- name: unknown-order
  input: Please refund order A9.
  expected: order number
  statuses: *unchanged

- name: no-number
  input: My toaster is broken. Can I have a refund?
  expected: order number
  statuses: *unchanged
