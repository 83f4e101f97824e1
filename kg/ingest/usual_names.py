"""The names that exports give their columns."""

from typing import Literal

Role = Literal["case", "activity", "timestamp", "start_timestamp", "originator", "lifecycle"]

ENDS = "completetimestamp completetime completiontime endtimestamp endtime timeend eventtimeend"
VAGUE_ENDS = "enddate enddatetime completedate complete completed completedat endedat finishedat finish end"
DAYS = "date eventdate activitydate"
_STARTS = "starttimestamp starttime timestart timestampstart eventtimestart"
_VAGUE_STARTS = "startdate startdatetime start started startedat begin"
# Each role's names without case, spaces or punctuation. An earlier line beats a later one.
USUAL_NAMES: dict[Role, tuple[str, ...]] = {
    "case": (
        "caseconceptname",
        "caseid casekey caseidentifier",
        "case casenumber caseno casenr casename",
        "traceid trace processinstanceid processinstance",
    ),
    "activity": (
        "conceptname",
        "activity activityname activityen activitylabel eventconceptname",
        "activityid activityde activitykey",
        "event eventname task taskname action workflowmodelelement",
    ),
    "timestamp": (
        "timetimestamp",
        f"timestamp eventtime eventtimestamp eventtimetimestamp {ENDS}",
        "datetime time ts activitytime",
        f"{DAYS} {VAGUE_ENDS}",  # beside a date, an end date may be the event's or a contract's
        _STARTS,
        _VAGUE_STARTS,
    ),
    "start_timestamp": (_STARTS, _VAGUE_STARTS),
    "originator": (
        "orgresource",
        "resource originator eventorgresource",
        "resourceid resourcename",
        "user username performer performedby executedby employee actor",
        "userid employeeid agent operator worker",
        "orggroup",
    ),
    "lifecycle": (
        "lifecycletransition",
        "lifecycle lifecycleid eventlifecycletransition",
    ),
}
VAGUE_LIFECYCLES = (
    "eventtype transition registrationtype status state "
    "activitystatus activitystate taskstatus taskstate stepstatus eventstatus"
)
EVENT_IDS = "oceleid eventid eid eventkey eventuuid eventno eventnr eventnumber idevent identityid id"
ROW_NUMBERS = "# row rowno rownr rownum rownumber rowindex index no nr sno srno lfdnr zeile"
SORTING = "sorting sortingkey sortkey sortorder"  # orders events with equal times, as in Celonis
