<?xml version="1.0" ?>
<BIF VERSION="0.3">
<NETWORK>
<NAME>Orchard</NAME>
<PROPERTY>software kept0</PROPERTY>
<!-- Variables -->
<VARIABLE TYPE="nature">
	<NAME>Frost</NAME>
	<PROPERTY>description = Frost</PROPERTY>
	<PROPERTY>fast = Frost[-9,-3,5]</PROPERTY>
	<!-- kept1 -->
	<OUTCOME>hard</OUTCOME>
	<OUTCOME>slight</OUTCOME>
</VARIABLE>
<VARIABLE TYPE="decision">
	<NAME>Blossom</NAME>
	<PROPERTY>kept2</PROPERTY>
	<OUTCOME>browned</OUTCOME>
	<OUTCOME>white</OUTCOME>
</VARIABLE>
<VARIABLE><NAME>Crop</NAME><OUTCOME>poor</OUTCOME><OUTCOME>rich</OUTCOME><PROPERTY>kept3</PROPERTY></VARIABLE>
<DEFINITION>
	<FOR>Frost</FOR>
	<TABLE>0.20 0.80 </TABLE>
</DEFINITION>
<DEFINITION>
	<FOR>Crop</FOR>
	<GIVEN>Frost</GIVEN>
	<GIVEN>Blossom</GIVEN>
	<TABLE>
		0.90 0.10 <!-- hard browned -->
		0.6 0.4
		0.7 0.3
		0.125 0.875
	</TABLE>
</DEFINITION>
</NETWORK>
</BIF>
