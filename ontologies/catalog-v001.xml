<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<catalog prefer="public" xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">
    <uri name="https://w3id.org/log2kg" uri="kg.ttl"/>
    <uri name="https://w3id.org/log2kg/alignment" uri="alignment.ttl"/>
</catalog>
