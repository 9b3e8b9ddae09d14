# rf's memory model against the axioms of RC11, on random programs.

set(judge axioms.c enumerate.c explain.c print.c)
rf_generated_test(model/small model_small 120 2000 small.c generate.c ${judge})
rf_generated_test(model/waits model_waits 120 2000 waits.c generate.c ${judge})
rf_generated_test(model/long model_long 40 400 long.c generate.c ${judge})
rf_generated_test(model/orders model_orders 20 1000 orders.c strengths.c generate.c ${judge})
rf_generated_test(model/repairs model_repairs 20 1000 repairs.c strengths.c generate.c ${judge})
rf_unit_test(model_axioms SOURCES reference.c ${judge} LIBRARIES rf_test_driver
             ARGS ${PROJECT_SOURCE_DIR}/test/litmus/tests.jsonl)
rf_unit_test(model_libraries SOURCES libraries.c LAYERS model memory program base arch)
