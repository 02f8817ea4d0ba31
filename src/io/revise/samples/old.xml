<?XML VERSION="1.0"?>
<!-- kept0 -->
<BIF>
    <NETWORK>
        <NAME>Orchard</NAME>
        <VARIABLE>
            <NAME>Frost</NAME>
            <TYPE>discrete</TYPE>
            <VALUE>hard</VALUE>
            <VALUE>slight</VALUE>
            <PROPERTY>kept1</PROPERTY>
        </VARIABLE>
        <VARIABLE>
            <NAME>Blossom</NAME>
            <VALUE>browned</VALUE>
            <VALUE>white</VALUE>
            <PROPERTY>kept2</PROPERTY>
        </VARIABLE>
        <PROBABILITY>
            <FOR>Frost</FOR>
            <TABLE>0.20 0.80</TABLE>
        </PROBABILITY>
        <PROBABILITY>
            <FOR>Blossom</FOR>
            <GIVEN>Frost</GIVEN>
            <TABLE>0.90 0.25 0.10 0.75</TABLE>
        </PROBABILITY>
    </NETWORK>
</BIF>
