name: top3
description: Is the right document among the first three?
factory_id: recall
factory_init: true
init_config:
  k: 3
tags:
  index: small
gates:
  - recall >= 0.7
