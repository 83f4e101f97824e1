"""The links between objects that their shared events show."""

from kg.log.objects import Links, Objects


def shared_events(objects: Objects) -> Links:
    return objects.links
