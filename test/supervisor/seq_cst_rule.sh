# A finding says so if it needs the difference between RC11's seq_cst rule and C++20's.
. "$(dirname "$0")/lib.sh"

program own_store
exits 1 rf run --seed=1 --json=s.json -- ./own_store
says "RC11 allows it, but the seq_cst rule of C++20 as worded does not" "stale, in RC11 only"
holds '.findings[0] | .weak_memory and .rc11_only'

program own_store -DRELAXED
exits 1 rf run --seed=1 --json=s.json -- ./own_store
never_says RC11
holds '.findings[0] | .weak_memory and (.rc11_only | not)'
