# SPDX-License-Identifier: GPL-2.0-only
# jq functions for checks on result files. jq orders null below every number,
# so compare through these: an absent figure must fail a check, not pass it.

def between($low; $high): type == "number" and . >= $low and . <= $high;
def within($fraction; $wanted): between($wanted * (1 - $fraction); $wanted * (1 + $fraction));
def below($limit): type == "number" and . < $limit;

def rows(condition): [.results[] | select(condition)] | if . == [] then error("no such row") else .[] end;
def row($workload): rows(.workload == $workload);
def row($workload; $flush): rows(.workload == $workload and .flush == $flush);
def skipped($why): .status == "skipped" and (.reason | test($why));
