<?xml version="1.0" encoding="US-ASCII"?>
<!DOCTYPE BIF [
  <!ELEMENT BIF ( NETWORK )*>
  <!ATTLIST VARIABLE TYPE (nature|decision|utility) "nature">
]>
<BIF VERSION="0.3" xmlns="urn:lawn">
<NETWORK>
  <NAME>Lawn</NAME>
  <PROPERTY>short = Why is the lawn wet?</PROPERTY>
  <VARIABLE TYPE="nature"><NAME>Rain</NAME><OUTCOME>yes</OUTCOME><OUTCOME>no</OUTCOME></VARIABLE>
  <variable>
    <name> Season </name>
    <outcome>spring</outcome><outcome><![CDATA[summer]]></outcome><outcome>w&#105;nter</outcome>
  </variable>
  <VARIABLE TYPE="nature">
    <NAME>Wet</NAME><OUTCOME>yes</OUTCOME><OUTCOME>no</OUTCOME>
    <PROPERTY>label = Wet lawn</PROPERTY>
    <PROPERTY>description = Seen at dawn</PROPERTY>
    <PROPERTY>observed yes</PROPERTY>
  </VARIABLE>
  <DEFINITION>
    <FOR>Wet</FOR><GIVEN>Rain</GIVEN><GIVEN>Season</GIVEN>
    <TABLE>
      0.9 0.1 0.8 0.2 0.7 0.3 <!-- with rain -->
      0.3 0.7 0.2 0.8 0.1 0.9
    </TABLE>
  </DEFINITION>
  <DEFINITION><FOR>Rain</FOR><TABLE>0.25 0.75</TABLE></DEFINITION>
  <DEFINITION><FOR>Season</FOR><TABLE>0.5 0.25 0.25</TABLE></DEFINITION>
</NETWORK>
</BIF>
