/* usage.h: the words that --help and the manual page share. */
#ifndef RF_TOOLS_USAGE_H
#define RF_TOOLS_USAGE_H

#define RF_USAGE_TEST "rf test [OPTION...] -- COMMAND [ARG...]"
#define RF_USAGE_MERGE "rf merge [OPTION...] DIR..."
#define RF_USAGE_CASES "rf cases PROGRAM [ARG...]"
#define RF_USAGE_RUN "rf run [OPTION...] -- PROGRAM [ARG...]"
#define RF_USAGE_REPLAY "rf replay [OPTION...] SCHEDULE [-- PROGRAM [ARG...]]"
#define RF_USAGE_ORDERS "rf orders [OPTION...] -- PROGRAM [ARG...]"
#define RF_DESCRIPTION                                                                                                 \
    "rf runs a program built with rf-cc or rf-c++ under many thread schedules. When one fails, it\n"                   \
    "explains the failure and saves a schedule file that replays it. rf test does so for every test\n"                 \
    "that a command such as ctest runs, and rf merge puts the shards of such a suite together.\n"                      \
    "rf orders finds the weakest memory order that each atomic operation needs in a test.\n"                           \
    "rf cases names the cases of a program that uses a test framework, one a line, for --case."
#define RF_STATUSES "0 no finding, 1 a finding, 2 rf could not do its job."

#endif
